package page

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

//go:embed static
var static embed.FS

//go:embed static/index.html
var index string

// maxBody is the limit on a request, in bytes. JSON may take six for one of the text.
const maxBody = 8 * inbox.MaxText

// routes are all that is served besides the static files. A test holds each of them to the same protection.
func (s *Server) routes() map[string]http.Handler {
	return map[string]http.Handler{
		"GET /api/board":                    replying(s.board),
		"GET /api/report":                   replying(s.report),
		"GET /api/asks/{id}":                replying(s.ask),
		"GET /api/asks/{id}/source":         replying(s.transcript),
		"GET /api/asks/{id}/delivery":       replying(s.delivery),
		"POST /api/asks/{id}/answer":        replying(s.answer),
		"POST /api/asks/{id}/about":         replying(s.about),
		"GET /api/cards/{number}":           replying(s.card),
		"POST /api/cards":                   acting(s.done, s.addCard),
		"POST /api/cards/{number}/priority": acting(s.done, s.prioritise),
		"POST /api/cards/{number}/park":     acting(s.done, s.park),
		"POST /api/cards/{number}/ready":    acting(s.done, s.makeReady),
		"POST /api/cards/{number}/close":    acting(s.done, s.closeCard),
		"POST /api/slots/{number}/tell":     acting(s.done, s.tell),
		"POST /api/pause":                   acting(s.done, s.pause),
		"POST /api/resume":                  acting(s.done, s.resume),
	}
}

func (s *Server) handler() http.Handler {
	api := http.NewServeMux()
	for pattern, route := range s.routes() {
		api.Handle(pattern, route)
	}

	files, _ := fs.Sub(static, "static") // fails only for a malformed name
	all := http.NewServeMux()
	all.HandleFunc("GET /{$}", serveIndex)
	all.Handle("GET /{file}", http.FileServerFS(files))
	all.Handle("/api/{rest...}", s.door.inner(personsOnly(s.source.Queue.State, api)))
	return s.door.outer(all)
}

// serveIndex sends the page, whose hints name the command that started the server.
func serveIndex(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, strings.ReplaceAll(index, "{{command}}", invoked.Operator()))
}

// replying sends what f returns as JSON, and its error as plain text.
func replying[T any](f func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		reply, err := f(r)
		switch {
		case err == nil:
			w.Header().Set("Content-Type", "application/json")
			if own, ok := any(reply).(interface{ status() int }); ok {
				w.WriteHeader(own.status())
			}
			_ = json.NewEncoder(w).Encode(reply) // fails only when the browser has gone
		case errors.Is(err, inbox.ErrGone):
			http.Error(w, text.Safe(err.Error()), http.StatusGone)
		case errors.Is(err, exit.ErrUsage):
			http.Error(w, text.Safe(err.Error()), http.StatusBadRequest)
		default:
			http.Error(w, text.Safe(err.Error()), http.StatusConflict)
		}
	}
}

func decode[T any](r *http.Request) (v T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&v); errors.As(err, new(*http.MaxBytesError)) {
		return v, exit.Usagef("the text may have at most %d KiB: shorten it", inbox.MaxText>>10)
	} else if err != nil {
		return v, exit.Usagef("the request is not understood, so reload the page: %w", err)
	}
	return v, nil
}

// overview is polled. An ask may be long and changes only by timing out, so it is only named here.
type overview struct {
	board.Board
	Asks     []string  `json:"asks"`
	Detached []string  `json:"detached"` // those of them that no session waits for
	Name     string    `json:"name"`
	Now      time.Time `json:"now"` // ages go by this, and not by the phone's clock
}

func (s *Server) board(r *http.Request) (overview, error) {
	b, _ := s.source.Read(r.Context()) // the warnings have the error
	o := overview{Board: b, Asks: []string{}, Detached: []string{}, Name: filepath.Base(s.source.Queue.Main), Now: time.Now()}
	for _, ask := range b.Asks {
		o.Asks = append(o.Asks, ask.ID)
		if ask.Denied || ask.Slot == 0 {
			o.Detached = append(o.Detached, ask.ID)
		}
	}
	for i, slot := range b.Slots {
		o.Slots[i].Title, o.Slots[i].Why = text.Line(slot.Title), text.Line(slot.Why)
	}
	return o, nil
}

// shown is an ask, with its detail ready to show.
type shown struct {
	inbox.Ask
	Who    string `json:"who"`
	Detail *node  `json:"detail,omitempty"`
}

func (s *Server) ask(r *http.Request) (shown, error) {
	ask, err := inbox.Find(r.Context(), s.source.Queue, r.PathValue("id"))
	return shown{ask, ask.Who(), render(ask.Format, ask.Detail)}, err
}

func (s *Server) transcript(r *http.Request) ([]driver.Turn, error) {
	return inbox.Source(r.Context(), s.source.Queue, r.PathValue("id"))
}

func (s *Server) about(r *http.Request) (*node, error) {
	body, err := decode[struct{ Question string }](r)
	if err != nil {
		return nil, err
	}
	reply, err := inbox.SideQuestion(r.Context(), s.source.Queue, r.PathValue("id"), body.Question)
	return render(inbox.Markdown, reply), err
}
