package driver

import "errors"

// HistoryReader can read a whole conversation, also after it has ended.
type HistoryReader interface {
	// ReadHistory gives visit each turn in order, and holds only one message at a time.
	ReadHistory(path string, visit func(Turn)) error
}

// ReadHistory reads a whole conversation, if the driver can.
func ReadHistory(d Driver, path string, visit func(Turn)) error {
	reader, ok := d.(HistoryReader)
	if !ok {
		return errors.New(d.Profile().Name + " keeps no transcript that slotkit can read")
	}
	return reader.ReadHistory(path, visit)
}
