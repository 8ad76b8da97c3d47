package review

import "time"

// Referral is why an agent left a card's plan to a person. No agent approves that card's plan afterwards, or a session
// could ask until one agreed.
type Referral struct {
	At       time.Time `json:"at"`
	Spec     string    `json:"spec"` // hashed
	Text     string    `json:"text"`
	Approved bool      `json:"approved,omitempty"` // by a person since, which an agent may renew
}
