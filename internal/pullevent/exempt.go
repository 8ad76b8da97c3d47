package pullevent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

const (
	// CardPrefix starts the branch of a card. A slot may work under a bot's account, and is never exempt.
	CardPrefix = "card/"
	// renovateMark is in each body that Renovate writes, also when it runs under a person's token.
	renovateMark = "<!--renovate-debug:"
)

// Gitea's events do not say which accounts are bots, so those are known by name.
var (
	botLogins   = []string{"dependabot", "renovate", "renovatebot", "gitea-actions", "forgejo-actions"}
	botSuffixes = []string{"[bot]", "-bot", "_bot"}
)

// IsByBot reports whether a bot opened the pull request, other than for a card.
func (p Pull) IsByBot() bool {
	login := strings.ToLower(p.User.Login)
	isBot := p.User.Type == "Bot" || slices.Contains(botLogins, login) || strings.Contains(p.Body, renovateMark) ||
		slices.ContainsFunc(botSuffixes, func(suffix string) bool { return strings.HasSuffix(login, suffix) })
	return isBot && !p.isForCard()
}

// BotConditions are IsByBot's signs of a bot as Actions expressions, of which one must hold.
func BotConditions() []string {
	const pull = "github.event.pull_request"
	conditions := []string{
		pull + ".user.type == 'Bot'",
		fmt.Sprintf(`contains(fromJSON('["%s"]'), %s.user.login)`, strings.Join(botLogins, `", "`), pull),
		fmt.Sprintf("contains(%s.body, '%s')", pull, renovateMark),
	}
	for _, suffix := range botSuffixes {
		conditions = append(conditions, fmt.Sprintf("endsWith(%s.user.login, '%s')", pull, suffix))
	}
	return conditions
}

// Adds reports whether the pull request, checked out in dir, adds a file to its base, other than for a card. It is
// false where the checkout lacks the base.
func (p Pull) Adds(ctx context.Context, dir, file string) bool {
	repo, err := git.Open(ctx, dir)
	if err != nil || p.isForCard() {
		return false
	}
	has := func(rev string) bool {
		id, err := repo.Resolve(ctx, rev)
		return err == nil && id != ""
	}
	base := p.Base.SHA
	if !has(base+"^{commit}") && has("HEAD^2") { // GitHub checks out a merge into the base, which may be newer than the event's
		base = "HEAD^1"
	}
	return has(base+"^{commit}") && !has(base+":"+file) && has("HEAD:"+file)
}

func (p Pull) isForCard() bool { return strings.HasPrefix(p.Head.Ref, CardPrefix) }
