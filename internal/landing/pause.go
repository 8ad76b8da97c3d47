package landing

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/pause"
)

// pauseLine settles every card for a pause. A batch that CI is checking is left to run, since its result still holds after.
func (p *pass) pauseLine(ctx context.Context) error {
	if err := p.readLine(ctx); err != nil {
		return err
	}
	p.ahead = 0
	p.trial = trial{}
	for _, t := range p.line {
		t.leads = false
		t.Seen = time.Now()
		if t.claim.Scheduled || !t.before.IsPaused() {
			if err := p.Queue.StopLanding(ctx, t.claim); err != nil {
				t.fail(ctx, err)
				continue
			}
		}
		t.awaitPerson(forPause, "landing is "+p.pause.String())
	}
	return nil
}

// restartIfPaused returns git.ErrStale, which starts another round, if the last fetch has brought a pause.
func (p *pass) restartIfPaused(ctx context.Context) error {
	paused, err := pause.Read(ctx, p.Queue.Shared)
	if paused != nil {
		return git.ErrStale
	}
	return err
}
