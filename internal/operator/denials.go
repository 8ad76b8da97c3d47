package operator

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/state"
)

const (
	maxDenials = 50
	// denialLife is how long a denial is shown, if nobody deals with it.
	denialLife = 7 * 24 * time.Hour
)

// Denial is a request for permission that was refused with no person's word.
type Denial struct {
	ID      string
	Slot    int
	Card    int
	Title   string `json:",omitempty"` // of the card, which may have landed since
	Since   time.Time
	Summary string
	Detail  string
	Format  string
	Call    string   // the same for two requests that ask for the same thing
	Rules   []string // that would allow it
}

func denialsFile(clone state.Dir) state.File[[]Denial] {
	return state.File[[]Denial]{Path: clone.Path("denied.json"), Version: 1}
}

// Denials returns the denials that nobody has dealt with, oldest first.
func Denials(clone state.Dir) ([]Denial, error) {
	denials, err := denialsFile(clone).Read()
	return slices.DeleteFunc(denials, Denial.expired), err
}

func (d Denial) expired() bool { return time.Since(d.Since) > denialLife }

// AddDenial records a denial, in place of an earlier one of the same call.
func AddDenial(clone state.Dir, denial Denial) error {
	return denialsFile(clone).Update(func(all *[]Denial) error {
		kept := slices.DeleteFunc(*all, func(old Denial) bool { return old.expired() || old.Call == denial.Call })
		*all = append(kept[max(0, len(kept)+1-maxDenials):], denial)
		return nil
	})
}

// Dismiss forgets a denial.
func Dismiss(clone state.Dir, id string) error {
	return denialsFile(clone).Update(func(all *[]Denial) error {
		*all = slices.DeleteFunc(*all, func(d Denial) bool { return d.ID == id })
		return nil
	})
}
