// Package page serves the asks and the board as a live web page. The page can approve shell commands, so only its
// static files are served without the clone's token.
package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/report"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Options are the flags of `mage inbox`.
type Options struct {
	Listen   string // replaces inbox.listen
	NewToken bool
}

// Server serves a clone's page. Listen opens its port, and Serve starts answering.
type Server struct {
	Link   string // opens the page at the address that it listens on, and holds the token
	Tunnel string // the same at inbox.url, if that is set
	Open   bool   // other machines can connect, with no encryption

	listener net.Listener
	lock     *state.Lock
	source   *board.Source
	reports  *report.Source
	door     door
	done     *outcomes
}

// Listen opens the port for the clone's page. A clone has only one page, so that all its links lead there and a new
// token revokes the old one.
func Listen(ctx context.Context, ws *workspace.Workspace, o Options) (_ *Server, err error) {
	s := &Server{done: &outcomes{}}
	if s.door.token, err = inbox.Token(ws.State, false); err != nil {
		return nil, err
	}
	if s.door.tunnel, err = parseTunnel(ws.Config.Inbox.URL); err != nil {
		return nil, err
	}
	if s.source, err = board.Open(ctx, ws); err != nil {
		return nil, err
	}
	s.reports = &report.Source{Board: s.source}
	if s.lock, err = state.Try(ws.State.Path("page.lock")); errors.Is(err, state.ErrLocked) {
		address := strings.TrimSuffix(inbox.Link(ws.State, ws.Config, ""), "#")
		return nil, fmt.Errorf("this clone's page is already served, at %s: use the link that it printed, or stop it first", address)
	} else if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if s.listener, err = listen(cmp.Or(o.Listen, ws.Config.Inbox.Listen)); err != nil {
		return nil, err
	}
	if o.NewToken { // only now, so that a page which cannot start signs nobody out
		if s.door.token, err = inbox.Token(ws.State, true); err != nil {
			return nil, err
		}
	}
	at := *s.listener.Addr().(*net.TCPAddr)
	s.Open = !at.IP.IsLoopback()
	if at.IP.IsUnspecified() {
		at.IP = net.IPv4(127, 0, 0, 1)
	}
	// A browser sends no fragment, so the token stays out of every proxy's log.
	s.Link = "http://" + at.String() + "/#token=" + s.door.token
	if s.door.tunnel != nil {
		s.Tunnel = strings.TrimRight(s.door.tunnel.String(), "/") + "/#token=" + s.door.token
	}
	return s, inbox.Announce(ws.State, "http://"+at.String())
}

func parseTunnel(address string) (*url.URL, error) {
	if address == "" {
		return nil, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(address, "?#@") {
		return nil, exit.Usagef(`inbox.url is %q: set it in slotkit.toml to the page's address, like "https://laptop.example.ts.net"`, address)
	}
	return u, nil
}

// listen opens a TCP listener. A bare port means loopback.
func listen(address string) (net.Listener, error) {
	const fix = "give another with --listen, or as inbox.listen in slotkit.toml"
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, exit.Usagef("%q is not an address like 127.0.0.1:7433: %s", address, fix)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("another program listens on %s: %s", address, fix)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %s", err, fix)
	}
	return listener, nil
}

func (s *Server) close() {
	if s.listener != nil {
		_ = s.listener.Close()
	}
	s.lock.Release()
}

// Serve handles requests until ctx ends, and then waits for those in progress.
func (s *Server) Serve(ctx context.Context) error {
	defer s.close()
	defer s.source.Follow(ctx)()
	server := &http.Server{Handler: s.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // it times out on connections that a browser opened in advance
	return server.Close()
}
