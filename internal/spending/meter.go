package spending

import "maps"

// Book returns a slot's costs with a conversation's total as its client reports it. Their sum never falls. A
// conversation that is resumed goes on from its old total, except after a crash, when it counts from zero again under the
// same id. So a launch's first report sets aside what the client has forgotten.
func Book(costs map[string]float64, conversation, launch string, total float64) map[string]float64 {
	booked := map[string]float64{}
	maps.Copy(booked, costs)
	forgotten := conversation + " before " + launch
	if _, seen := booked[forgotten]; !seen {
		booked[forgotten] = max(0, booked[conversation]-total)
		booked[conversation] = 0
	}
	booked[conversation] = max(booked[conversation], total)
	return booked
}

// Recalled returns the costs with which a new tenure starts on an old conversation. They sum to zero, since its total is
// booked already.
func Recalled(conversation string, total float64) map[string]float64 {
	if total == 0 {
		return nil
	}
	return map[string]float64{conversation: total, "earlier tenures": -total}
}
