package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/api"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/transport"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	pageSize = 100 // the most that GitHub allows
	maxPages = 1000
)

var errEndless = fmt.Errorf("GitHub's list goes on for more than %d pages", maxPages)

// refused is a reply with a status of 400 or above.
type refused struct {
	status  int
	message string
}

func (r *refused) Error() string {
	return fmt.Sprintf("GitHub refused: %s (HTTP %d)", r.message, r.status)
}

func refusedWith(err error, statuses ...int) bool {
	r, ok := errors.AsType[*refused](err)
	return ok && slices.Contains(statuses, r.status)
}

// missing turns the refusal of something that does not exist, or was deleted, into forge.ErrNotFound.
func missing(number int, err error) error {
	if refusedWith(err, http.StatusNotFound, http.StatusGone) {
		return notFound(number)
	}
	return err
}

func notFound(number int) error { return fmt.Errorf("#%d: %w", number, forge.ErrNotFound) }

// invisible explains a 404 for the repository itself, which is also how GitHub denies access.
func (f *Forge) invisible() error {
	return exit.Errorf(exit.NoAuth, "%s does not exist, or the token has no access to it: "+
		"check `git remote -v` and `gh auth status --hostname %s`", f.Info().URL, f.host)
}

// send makes a request. It does without go-gh's RESTClient, which can send no ETag and takes a 304 for an error. The
// transport has read the reply's body already, so there is nothing to close.
func (f *Forge) send(ctx context.Context, method, address, etag string, body any) (*http.Response, error) {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, address, &payload)
	if err != nil {
		return nil, err
	}
	if etag != "" {
		req.Header.Set("If-None-Match", etag)
	}
	resp, err := f.client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the URL: a log's holds a signature
	} else if err != nil || resp.StatusCode < http.StatusBadRequest {
		return resp, err
	}
	refusal := &refused{status: resp.StatusCode}
	if said, ok := errors.AsType[*api.HTTPError](api.HandleHTTPError(resp)); ok {
		refusal.message = text.Line(said.Message)
	}
	if resp.StatusCode == http.StatusUnauthorized {
		return nil, exit.Errorf(exit.NoAuth, "%s does not accept the token (%s): "+
			"run `gh auth login --hostname %[1]s`, or correct the variable that holds it", f.host, refusal.message)
	}
	if needs := resp.Header.Get("X-Accepted-GitHub-Permissions"); needs != "" && resp.StatusCode == http.StatusForbidden {
		refusal.message += "; give the token the permission " + text.Line(needs)
	}
	return nil, refusal
}

func (f *Forge) decode(resp *http.Response, into any) error {
	if err := json.NewDecoder(resp.Body).Decode(into); err != nil {
		return fmt.Errorf("%w: %s does not answer like GitHub's API; check `url` under [forge] in slotkit.toml (%w)", forge.ErrUnavailable, f.host, err)
	}
	return nil
}

// set makes a write that does no harm when it is made twice.
func (f *Forge) set(ctx context.Context, method, path string, body any) error {
	_, err := f.send(transport.Repeatable(ctx), method, f.repoURL+path, "", body) //nolint:bodyclose // see send
	return err
}

// create makes a write that must not be made twice. find looks for it when the reply is lost.
func create[T any](ctx context.Context, f *Forge, path string, body any, find func() (T, error)) (T, error) {
	return transport.Once(ctx, f.transport, func() (made T, err error) {
		resp, err := f.send(ctx, http.MethodPost, f.repoURL+path, "", body) //nolint:bodyclose // see send
		if err == nil {
			err = f.decode(resp, &made)
		}
		return made, err
	}, find)
}

// page is a reply to a read.
type page[T any] struct {
	ETag  string
	Next  string // the query of the next page
	Value T
}

// read makes a conditional request: a 304 does not count against the rate limit. keep says whether a reply may be reused.
func read[T any](ctx context.Context, f *Forge, path string, keep func(page[T]) bool) (page[T], error) {
	address := f.repoURL + path
	known, store := cached[page[T]](f.cache, address)
	resp, err := f.send(ctx, http.MethodGet, address, known.ETag, nil) //nolint:bodyclose // see send
	if err != nil {
		return page[T]{}, err
	}
	if resp.StatusCode == http.StatusNotModified {
		return known, nil
	}
	got := page[T]{ETag: resp.Header.Get("ETag"), Next: nextQuery(resp.Header.Get("Link"))}
	if err := f.decode(resp, &got.Value); err != nil {
		return page[T]{}, err
	}
	if got.ETag != "" && keep(got) {
		store(got)
	} else if known.ETag != "" {
		store(page[T]{})
	}
	return got, nil
}

func get[T any](ctx context.Context, f *Forge, path string) (T, error) {
	got, err := read(ctx, f, path, func(page[T]) bool { return true })
	return got.Value, err
}

// each yields the items of a list, page after page. An error is the last thing that it yields.
func each[T any](ctx context.Context, f *Forge, path, query string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		next := strings.TrimPrefix(fmt.Sprintf("%s&per_page=%d", query, pageSize), "&")
		for range maxPages {
			// An ETag covers only the body, so a full last page would stay "not modified" when another grows behind it.
			got, err := read(ctx, f, path+"?"+next, func(p page[[]T]) bool { return p.Next != "" || len(p.Value) < pageSize })
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range got.Value {
				if !yield(item, nil) {
					return
				}
			}
			next = got.Next
			if next == "" {
				return
			}
		}
		yield(none, errEndless)
	}
}

func list[T any](ctx context.Context, f *Forge, path, query string) (all []T, err error) {
	for item, err := range each[T](ctx, f, path, query) {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

// nextQuery takes only the query from a Link header's next page, so that paging cannot leave the forge.
func nextQuery(header string) string {
	for link := range strings.SplitSeq(header, "<") {
		if target, params, _ := strings.Cut(link, ">"); strings.Contains(params, `rel="next"`) {
			_, query, _ := strings.Cut(target, "?")
			return query
		}
	}
	return ""
}
