package issuetext

import "slices"

// topic is what the nearest heading or label says that its checkboxes are.
type topic int

const (
	anyTopic   topic = iota
	tracking         // "Stories"
	children         // "Sub-issues", where an item needs no checkbox
	acceptance       // "Acceptance criteria", where an issue in brackets is a citation
	elsewhere        // "Related", "Blocks": issues that this one does not wait for
)

var (
	trackingWords   = setOf("tasks subtasks issues subissues children tracking tracks stories cards tickets")
	childTitles     = idiomsOf("sub - issues", "sub issues", "subissues", "sub - tasks", "sub tasks", "subtasks", "child issues", "children", "tasks")
	acceptanceWords = setOf("acceptance criteria definition verification")
	elsewhereWords  = setOf("related see blocks unblocks dependents follow followups references parent fixes closes duplicates out")
)

func topicOf(l *line) topic {
	titleEnd := childTitles.endAt(l.tokens, 0)
	switch {
	case elsewhereWords[textAt(l.tokens, 0)], len(l.tokens) <= 2 && textAt(l.tokens, 0) == "blocking" && textAt(l.tokens, 1) != "issues":
		return elsewhere
	case hasWord(l.tokens, acceptanceWords):
		return acceptance
	case titleEnd > 0 && (titleEnd == len(l.tokens) || l.tokens[titleEnd].kind == mark):
		return children
	case hasWord(l.tokens, trackingWords) && !hasWord(l.tokens, sequenceWords) && l.kind == heading:
		return tracking
	}
	return anyTopic
}

// noteContext keeps track of the topic, and of the issues that the text says it is part of.
func (r *reader) noteContext(l *line) {
	hasReference := slices.ContainsFunc(l.tokens, token.isReference)
	if l.kind == heading || l.kind == prose && !hasReference && (l.lastText() == ":" || l.bold) {
		r.topic = topicOf(l)
	}
	for i, t := range l.tokens {
		if t.kind != local {
			continue
		}
		isPart := textAt(l.tokens, i-2) == "part" && textAt(l.tokens, i-1) == "of"
		if isPart && (i == 2 || l.tokens[i-2].startsLine || l.tokens[i-3].text == ".") || i == 2 && l.tokens[0].text == "parent" {
			r.parents[t.number] = true
		}
	}
}

// likelyTask is a checkbox like "The API #4", which by itself may be prose.
type likelyTask struct {
	line *line
	at   int
}

// readTask reads a checkbox, or an entry under "Sub-issues", that stands for an issue. One that only mentions an issue is an ordinary step.
func (r *reader) readTask(l *line) {
	isChild := r.topic == children && (l.kind == item || l.kind == row)
	if l.box == noBox && !isChild || r.topic == elsewhere {
		return
	}
	switch at, isSure := r.taskReference(l.tokens); {
	case at < 0:
	case isSure, l.box != noBox && (r.topic == tracking || r.topic == children):
		r.addTask(l, at)
	default:
		r.likelyTasks = append(r.likelyTasks, likelyTask{l, at})
	}
}

// readLikelyTasks takes several of them for a task list.
func (r *reader) readLikelyTasks() {
	if len(r.likelyTasks) < 2 {
		return
	}
	for _, likely := range r.likelyTasks {
		r.addTask(likely.line, likely.at)
	}
}

func (r *reader) addTask(l *line, at int) {
	if l.box == ticked {
		r.readRun(l, l.tokens, at, settled)
	} else {
		r.readRun(l, l.tokens, at, task)
	}
}

var (
	endings      = setOf(". )")
	introductory = setOf(": - |")
	remarkStarts = setOf("( @")
	completions  = setOf("merged done landed complete completed finished")
	// citing words come before a number that is no task, as in "step #2" and "does not break #4".
	citing = setOf("step case option item rule break breaks regress affect affects cover covers mention mentions")
)

// taskReference returns the index of the reference that an item starts with, ends with or sets apart, or -1.
func (r *reader) taskReference(tokens []token) (at int, isSure bool) {
	at = slices.IndexFunc(tokens, token.isReference)
	isSubject := verbs[textAt(tokens, at+1)] && !completions[textAt(tokens, at+2)] // "#4 no longer happens"
	switch {
	case at < 0, isSubject:
		return -1, false
	case at == skip(tokens, 0, issueNouns):
		return at, true
	case r.topic == acceptance:
		return -1, false
	case textAt(tokens, skipBack(tokens, at-1, issueNouns)-1) == "tracked":
		return at, true
	case isTurned(tokens, at):
		return -1, false
	}
	_, end := referencesAt(tokens, at)
	before := textAt(tokens, skipBack(tokens, at-1, issueNouns))
	isLast := skip(tokens, end, endings) == len(tokens) || remarkStarts[textAt(tokens, end)]
	next := textAt(tokens, end+1)
	endsTitle := textAt(tokens, end) == ")" && !verbs[next] && !prepositions[next] // not "The crash (#4) is gone"
	switch {
	case introductory[before], before == "(" && (isLast || endsTitle):
		return at, true
	case isLast && !prepositions[before] && !citing[before]:
		return at, false
	}
	return -1, false
}
