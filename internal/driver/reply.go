package driver

// Verb is what a hook has the client do.
type Verb int

// The verbs, each with the events that it answers.
const (
	// Silence answers any event as if slotkit were not there.
	Silence Verb = iota
	// Inform gives the model Text, on Started, Prompted, ToolDone and PlanApproved.
	Inform
	// Refuse stops a Prompted, a ToolWanted or an Asked. Text says why.
	Refuse
	// Proceed leaves a ToolWanted to the client's own permissions. The driver may adapt the call to a slot, and
	// grant a routine one.
	Proceed
	// Allow grants an Asked, with Answers where it has questions.
	Allow
	// Review runs a ToolWanted that starts the reviewer, with Text as its whole prompt.
	Review
	// Present runs a ToolWanted that presents a plan, with Text in place of that plan. Where it cannot, it refuses.
	Present
	// Continue has the model go on after TurnEnded, with Text as its prompt.
	Continue
)

// Reply is a hook's answer to an Event.
type Reply struct {
	Verb    Verb
	Text    string
	Title   string            // for people: of the session with Inform, of the task with Review
	Answers map[string]string // by the question's text
	Rules   []string          // with Allow: a Request's, which hold for the rest of the session
	Mode    string            // agent.permission_mode, to which the session returns once its plan is allowed
}
