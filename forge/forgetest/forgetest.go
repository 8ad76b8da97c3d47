// Package forgetest is the one test suite that every forge passes.
package forgetest

import (
	"errors"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
)

// Fixture is a forge on a fresh repository, with no cards and one commit on main.
type Fixture struct {
	Forge forge.Forge
	// Repo is a checkout of the forge's repository that can push to origin, or that repository itself when it has no
	// origin.
	Repo *testrig.Repo
	// Page is the most entries that the forge keeps in one reply or file. The suite makes lists that are longer.
	Page int
	// Site is needed when Forge is a forge.Hosted.
	Site Site
}

// The accounts of a Site.
const (
	Bot      = "bot"      // owns the forge's token; has write access and is no administrator
	Writer   = "writer"   // has write access
	Outsider = "outsider" // can only read
)

// Site does what people and CI do on a hosted forge. Its methods end the test when they fail.
type Site interface {
	// AddCard files a card as login and returns its number.
	AddCard(login, title string) int
	// Comment comments on a card or pull request as login.
	Comment(login string, number int, body string)
	// Review submits a review as r.Author.
	Review(pull int, r forge.Review, inline ...forge.Comment)
	// PostCheck reports a check on a commit.
	PostCheck(commit string, c forge.Check)
	// ClosePull closes a pull request without merging it.
	ClosePull(number int)
	// Protect makes main require these checks and this many approvals.
	Protect(checks []string, approvals int)
}

// Run runs the suite. Its tests run in parallel, and each calls fresh once.
func Run(t *testing.T, fresh func(t *testing.T) Fixture) {
	t.Helper()
	tests := map[string]func(*suite){
		"info states its facts":              (*suite).infoStatesItsFacts,
		"cards are filed and listed":         (*suite).cardsAreFiled,
		"cards are edited":                   (*suite).cardsAreEdited,
		"lists are complete":                 (*suite).listsAreComplete,
		"a pull is opened once":              (*suite).pullIsOpenedOnce,
		"a pull's body is replaced":          (*suite).pullBodyIsReplaced,
		"only the named head is merged":      (*suite).onlyTheHeadIsMerged,
		"merged pulls are listed":            (*suite).mergedAreListed,
		"people and their comments":          hosted((*suite).peopleAndComments),
		"labels are created once":            hosted((*suite).labelsAreCreatedOnce),
		"checks belong to the head":          hosted((*suite).checksBelongToTheHead),
		"protection is respected":            hosted((*suite).protectionIsRespected),
		"only the named base is merged into": hosted((*suite).onlyTheNamedBaseIsMergedInto),
		"a closed pull is left unmerged":     hosted((*suite).closedPullIsLeft),
		"a review is a conversation":         hosted((*suite).reviewIsAConversation),
		"a pull is closed":                   hosted((*suite).pullIsClosed),
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(&suite{t, fresh(t)})
		})
	}
}

func hosted(test func(*suite, forge.Hosted)) func(*suite) {
	return func(s *suite) {
		h, ok := s.Forge.(forge.Hosted)
		if !ok {
			s.Skip("this forge has no people")
		}
		test(s, h)
	}
}

type suite struct {
	*testing.T
	Fixture
}

// A forge that leaves HasChecks unset would land on the local gate and never wait for CI, so the facts are checked.
func (s *suite) infoStatesItsFacts() {
	_, hosted := s.Forge.(forge.Hosted)
	info := s.Forge.Info()
	if info.Remote != hosted || info.HasChecks != hosted || info.MakesMerges != hosted {
		s.Fatalf("got %+v, want Remote, HasChecks and MakesMerges to be %t", info, hosted)
	}
}

func (s *suite) notFound(err error) {
	s.Helper()
	if !errors.Is(err, forge.ErrNotFound) {
		s.Fatalf("got %v, want ErrNotFound", err)
	}
}

// Refused ends the test unless err is a *forge.Refusal that gives a reason, which it returns.
func Refused(t testing.TB, err error, needsPerson bool) string {
	t.Helper()
	refusal, ok := errors.AsType[*forge.Refusal](err)
	if !ok || refusal.NeedsPerson != needsPerson || refusal.Reason == "" {
		t.Fatalf("got %#v (%[1]v), want a Refusal with NeedsPerson %t", err, needsPerson)
	}
	return refusal.Reason
}
