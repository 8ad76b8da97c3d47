package driver

// Severity is how a check came out, in the words that `mage doctor` prints.
type Severity string

// The severities.
const (
	OK      Severity = "ok"
	Warning Severity = "warn" // slots can work
	Fatal   Severity = "fail"
)

// Finding is the outcome of one check, and an element of `mage doctor --json`.
type Finding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"verdict"`
	Detail   string   `json:"detail"`
	Fix      string   `json:"fix,omitempty"` // empty where the detail names its own
}

// Pass returns a finding that is OK.
func Pass(check, detail string) Finding { return Finding{Check: check, Severity: OK, Detail: detail} }

// Warn returns a Warning.
func Warn(check, detail, fix string) Finding {
	return Finding{Check: check, Severity: Warning, Detail: detail, Fix: fix}
}

// Fail returns a Fatal finding.
func Fail(check, detail, fix string) Finding {
	return Finding{Check: check, Severity: Fatal, Detail: detail, Fix: fix}
}
