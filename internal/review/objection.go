package review

import "time"

// Objection is what the agent that checks plans had against a spec. The card's plan is then a person's to approve.
type Objection struct {
	At   time.Time `json:"at"`
	Spec string    `json:"spec"` // hashed
	Text string    `json:"text"`
}
