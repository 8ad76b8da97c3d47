package inbox

import (
	"cmp"
	"crypto/rand"
	"net"
	"strings"

	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/state"
)

// pageState is what a clone remembers of its page, so that links and logins outlast a restart.
type pageState struct {
	Token   string
	Address string // where it last listened
}

func pageFile(clone state.Dir) state.File[pageState] {
	return state.File[pageState]{Path: clone.Path("inbox.json"), Version: 1}
}

// Token returns the page's secret, which is made on first use. With renew, it is replaced. An agent gets ErrInside.
func Token(clone state.Dir, renew bool) (token string, err error) {
	if caller.Identify(clone).Role != caller.Person {
		return "", ErrInside
	}
	err = pageFile(clone).Update(func(p *pageState) error {
		if p.Token == "" || renew {
			p.Token = rand.Text()
		}
		token = p.Token
		return nil
	})
	return token, err
}

// Announce records the page's URL, such as http://127.0.0.1:7433, for the links that other processes print.
func Announce(clone state.Dir, url string) error {
	return pageFile(clone).Update(func(p *pageState) error {
		p.Address = url
		return nil
	})
}

// Link returns an ask's stable link: the page's URL and "/#" and the id. It never holds the token, since agents and
// notification services see it.
func Link(clone state.Dir, cfg config.Config, id string) string {
	return linkAt(address(clone, cfg), id)
}

func linkAt(page, id string) string { return page + "/#" + id }

func address(clone state.Dir, cfg config.Config) string {
	p, _ := pageFile(clone).Read() // the page itself reports a damaged file
	host, port, _ := net.SplitHostPort(cfg.Inbox.Listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return strings.TrimRight(cmp.Or(cfg.Inbox.URL, p.Address, "http://"+net.JoinHostPort(host, port)), "/")
}
