package card

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

func (c clone) storedClaim(number int) string {
	return c.repo.Git("log", "--format=%B", fmt.Sprint("refs/slotkit/claims/", number))
}

func TestUnknownFieldsSurviveEveryWriteAndTheArchive(t *testing.T) {
	c, ctx := alone(t), t.Context()
	c.add("Add login")
	c.storeClaim(1, `{"version":1,"x_top":{"id":9007199254740993},"review":{"x_review":1},
		"history":[{"started":"2026-01-01T00:00:00.000Z","by":"a","x_tenure":[1]}],
		"notes":[{"at":"2026-01-01T00:00:00Z","by":"a","text":"t","x_note":"n"}],
		"extensions":[{"at":"2026-01-01T00:00:00Z","seconds":1,"x_extension":true}],
		"approval":{"version":1,"at":"2026-01-01T00:00:00Z","x_approval":null}}`)
	kept := []string{`"x_top":{"id":9007199254740993}`, `"x_review":1`, `"x_tenure":[1]`, `"x_note":"n"`, `"x_extension":true`, `"x_approval":null`}
	once := func(stored string, fields ...string) {
		t.Helper()
		for _, field := range fields {
			testrig.Equal(t, fmt.Sprint(field, strings.Count(stored, field)), fmt.Sprint(field, 1))
		}
	}
	lease := c.hold(1, 1)
	c.ok(c.RecordVerdict(ctx, lease, "diff", true))
	c.ok(c.Retry(ctx, lease, "killed"))
	c.ok(c.Release(ctx, lease, "released"))
	once(c.storedClaim(1), kept...)

	testrig.Must(t, c.Close(ctx, 1))
	lease.Spent.Cost = 1
	testrig.Must(t, c.Book(ctx, lease))
	once(c.repo.Git("show", "refs/slotkit/archive:1.closed.json"), kept...)
	c.readyFirst()
	once(c.storedClaim(1), kept[:4]...)
}

func TestUnknownFieldsFollowTheirRecords(t *testing.T) {
	t.Parallel()
	c := decodeClaim(1, "a test", `{"version":1,"State":"parked","waiting":false,
		"for":{"clone":"a","slot":1,"x_gone":1},"owner":{"clone":"a","slot":1,"x_gone":1},
		"approval":{"at":"2026-01-01T00:00:00Z","x_gone":1},
		"notes":[{"at":"2026-01-01T00:00:00Z","x_gone":1},{"at":"2026-01-02T00:00:00Z","text":"second","x_kept":1}]}`, Parked)
	testrig.Must(t, c.err)
	c.makeReady(slotOne, noon)
	c.Owner = Owner{Clone: "a", Slot: 2}
	c.approve(spec.Approval{}, noon)
	c.Notes = c.Notes[1:]
	stored, err := c.encode()
	testrig.Must(t, err)
	testrig.Contains(t, string(stored), `"text":"second","x_kept":1`)
	testrig.Lacks(t, string(stored), "x_gone", "parked")
}

func TestAClaimWithOnlyUnknownFieldsIsNotDeleted(t *testing.T) {
	c := alone(t)
	c.storeClaim(c.add("Add login"), `{"version":1,"x_waits_for":"an answer"}`)
	c.readyFirst()
	testrig.Contains(t, c.storedClaim(1), "x_waits_for")
}

func TestALandingLeaseWithUnknownFieldsIsDroppedAndTakenAgain(t *testing.T) {
	c, ctx := alone(t), t.Context()
	c.repo.Git("update-ref", "refs/slotkit/claims/land", c.repo.Git("commit-tree", "-m", `{"version":1,"x_batch":[1]}`, "HEAD^{tree}"))
	testrig.Must(t, errors.Join(c.HoldLanding(ctx), c.DropLanding(ctx), c.HoldLanding(ctx)))
	testrig.Contains(t, c.repo.Git("log", "--format=%B", "refs/slotkit/claims/land"), `"state":"working"`, "x_batch")
}

func TestAnUnknownStateIsBlocked(t *testing.T) {
	c := alone(t)
	c.storeClaim(c.add("Add login"), `{"version":1,"state":"sleeping"}`)
	e := c.get(1)
	testrig.Equal(t, e.State, Blocked)
	testrig.Contains(t, e.Why, `the state "sleeping"`, "upgrade")
	if events, err := c.Log(t.Context(), 1); !errors.Is(err, state.ErrNewer) {
		t.Errorf("the log passes for complete: %v, %v", events, err)
	}
}
