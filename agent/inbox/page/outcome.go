package page

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"sync"
	"time"
)

const (
	// actionTimeout bounds an action, which goes on when its browser has gone.
	actionTimeout = 2 * time.Minute
	// outcomeLife is how long a request can be repeated without being carried out again.
	outcomeLife = 24 * time.Hour
)

// outcome is what an action did.
type outcome struct {
	Said string `json:"said"`
	Card int    `json:"card,omitempty"` // the one that was added
}

// acting serves a route that changes something. A request that is repeated with the same ?once= and the same body, as
// after a lost reply, gets the first one's outcome. One that failed is carried out again.
func acting[Body any](done *outcomes, act func(*http.Request, Body) (outcome, error)) http.HandlerFunc {
	return replying(func(r *http.Request) (outcome, error) {
		body, err := decode[Body](r)
		if err != nil {
			return outcome{}, err
		}
		// A phone that loses its connection must not leave a change half made.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), actionTimeout)
		defer cancel()
		carryOut := func() (outcome, error) { return act(r.WithContext(ctx), body) }
		once := r.URL.Query().Get("once")
		if once == "" {
			return carryOut()
		}
		request, err := json.Marshal([]any{r.URL.Path, once, body})
		if err != nil {
			return outcome{}, err
		}
		return done.once(sha256.Sum256(request), carryOut)
	})
}

type requestHash = [sha256.Size]byte

// outcomes remembers the requests that are under way or have succeeded.
type outcomes struct {
	mu    sync.Mutex
	known map[requestHash]func() (outcome, error)
}

func (o *outcomes) once(request requestHash, carryOut func() (outcome, error)) (outcome, error) {
	o.mu.Lock()
	if o.known == nil {
		o.known = map[requestHash]func() (outcome, error){}
	}
	result, isRepeat := o.known[request]
	if !isRepeat {
		result = sync.OnceValues(func() (outcome, error) {
			done, err := carryOut()
			if err != nil {
				o.forget(request)
			} else {
				time.AfterFunc(outcomeLife, func() { o.forget(request) })
			}
			return done, err
		})
		o.known[request] = result
	}
	o.mu.Unlock()
	return result()
}

func (o *outcomes) forget(request requestHash) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.known, request)
}
