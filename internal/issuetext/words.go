package issuetext

import "strings"

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(words) {
		set[w] = true
	}
	return set
}

var (
	issueNouns = setOf("issue issues card cards ticket tickets pr prs pull request requests task tasks story")
	// leadIns may stand between a keyword and its reference.
	leadIns = setOf(": - ( issue issues card cards ticket tickets pr prs pull request requests task tasks story " +
		"the both also either all of by on these following open completion merge merging landing only now")
	separators = setOf(", ; & + / and or plus then")
	// turns say that the reference after them is something other than a blocker.
	turns = setOf("see cf e.g related relates ref refs reference references context background like unlike similar not " +
		"blocks blocking block unblocks enables dependents downstream required needed " +
		"part parent epic tracked tracking follow followup fix fixes close closes resolves " +
		"supersedes superseded replaces replaced duplicate duplicates instead deferred")
	independence = idiomsOf("parallel with", "parallel to", "independent of", "independently of")
	prepositions = setOf("to of in from with for by on at as per than about under after before since until via up ups")
	negations    = setOf("not no never nothing none nor neither without cannot isn't aren't wasn't doesn't don't didn't won't shouldn't")
	// pastWords come before a keyword that no longer applies.
	pastWords = setOf("was were previously formerly")
	// adverbs may stand between a keyword and its subject or negation.
	adverbs = setOf("is are be been being longer currently still also now really actually strictly technically " +
		"directly yet hard soft partly partially probably")
	// selves are the words by which a text speaks of its own issue.
	selves = setOf("this we we're i'm issue card task ticket story work one feature")
	// nothings start the answer that there is no blocker.
	nothings = setOf("none nothing no not nil null na n.a nope nobody")
	// allClear words say the same when the answer has no others: "All resolved".
	allClear = setOf("false all now are is resolved cleared clear closed done fixed merged landed unblocked . ,")
	// prompts start the text in italics that a template leaves in an empty section.
	prompts = setOf("list link add describe mention enter note e.g any what which are is does if optional")
	// firstPerson starts a template's checkbox: "I have read #4".
	firstPerson = setOf("i i've i'm")
	// ordinary words follow "depends on" or "blocked by" in prose that names no work.
	ordinary = setOf("default how what whether which where when who why if your")
	// browserErrors follow "blocked by" in a pasted error message.
	browserErrors = idiomsOf("cors policy", "content security policy")
	// symptoms are the verbs of a bug report whose subject is "Waiting on the lock".
	symptoms = setOf("takes hangs fails causes freezes crashes deadlocks")
	// verbs follow a reference that is the subject of a sentence.
	verbs = setOf("is are was has have no still does doesn't stays remains can cannot can't should must will keeps works s")
	// sequenceWords tell work to wait for from a library or a tool.
	sequenceWords = setOf("land lands landed merged finished")
	// beginnings come before an ordering keyword that orders work.
	beginnings = setOf("do done start started begin land merge merged implement pick hold wait")
)

// firmness is how surely a keyword announces a blocker, and so what happens when no reference follows.
type firmness int

const (
	// weak keywords also list libraries and requirements. Only what looks like a reference can make them unread.
	weak firmness = iota
	// firmAsLabel keywords announce a blocker as a heading or before a colon.
	firmAsLabel
	// firmAtStart keywords also do at the start of a line.
	firmAtStart
	// firm keywords also do at the start of any sentence, and after "this is".
	firm
)

type keyword struct {
	firmness firmness
	isNoun   bool // it counts only at the start of a clause
	ordering bool // it counts only where ordersWork says so
}

var keywords = map[string]keyword{
	"blocked by":      {firmness: firm},
	"blockedby":       {firmness: firm},
	"blocked on":      {firmness: firm},
	"blocked until":   {firmness: firm},
	"blocked behind":  {firmness: firm},
	"blocked":         {firmness: firmAsLabel, isNoun: true},
	"blocker":         {firmness: firmAsLabel, isNoun: true},
	"blockers":        {firmness: firmAsLabel, isNoun: true},
	"blocking issues": {firmness: firmAsLabel, isNoun: true},
	"depends on":      {firmness: firmAtStart},
	"depends upon":    {firmness: firmAtStart},
	"dependson":       {firmness: firmAtStart},
	"dependent on":    {firmness: firmAtStart},
	"depend on":       {firmness: firmAsLabel},
	"depends":         {},
	"dependency on":   {},
	"waiting on":      {firmness: firmAtStart},
	"waiting for":     {firmness: firmAsLabel},
	"waits on":        {firmness: firmAsLabel},
	"waits for":       {firmness: firmAsLabel},
	"awaiting":        {},
	"stacked on":      {},
	"builds on":       {},
	"depending on":    {},
	"wait for":        {},
	"dependency":      {isNoun: true},
	"dependencies":    {isNoun: true},
	"deps":            {isNoun: true},
	"prerequisite":    {isNoun: true},
	"prerequisites":   {isNoun: true},
	"pre requisite":   {isNoun: true},
	"pre requisites":  {isNoun: true},
	"prereq":          {isNoun: true},
	"prereqs":         {isNoun: true},
	"requires":        {},
	"require":         {},
	"needs":           {},
	"need":            {},
	"after":           {ordering: true},
	"once":            {ordering: true},
	"when":            {ordering: true},
	"pending":         {ordering: true},
	"before":          {ordering: true},
	"until":           {ordering: true},
}

var secondWords = setOf("by on upon until behind for issues requisite requisites")

// keywordAt returns the keyword at tokens[i] and the index after it, which is 0 if there is none.
func keywordAt(tokens []token, i int) (k keyword, end int) {
	first := textAt(tokens, i)
	second := i + 1
	if textAt(tokens, second) == "-" {
		second++
	}
	if secondWords[textAt(tokens, second)] {
		if k, ok := keywords[first+" "+tokens[second].text]; ok {
			return k, second + 1
		}
	}
	if k, ok := keywords[first]; ok {
		return k, i + 1
	}
	return keyword{}, 0
}

// skip returns the index of the first token from i on that is not in the set.
func skip(tokens []token, i int, set map[string]bool) int {
	for set[textAt(tokens, i)] {
		i++
	}
	return i
}

// skipBack returns the index of the last token up to i that is not in the set, or -1.
func skipBack(tokens []token, i int, set map[string]bool) int {
	for set[textAt(tokens, i)] {
		i--
	}
	return i
}

func hasWord(tokens []token, set map[string]bool) bool {
	for _, t := range tokens {
		if set[t.text] {
			return true
		}
	}
	return false
}
