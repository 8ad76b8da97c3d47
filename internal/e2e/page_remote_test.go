//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// unblockTwoCards answers a session's question and unparks a card, both on the page, and sees a slot land them.
func unblockTwoCards(p slottest.Project, b *tab) (parked int) {
	t := p.T
	asking := p.Add("Paint the door", "question Which colour?")
	parked = p.Add("Oil the hinges")
	p.Slotkit("card", "park", strconv.Itoa(parked), "--reason", "No oil yet")
	testrig.Contains(t, b.openCard(parked), "parked", "No oil yet")
	b.press("Make ready")
	b.shows(fmt.Sprintf("Card #%d is ready", parked))
	b.closeCardView()

	slot := p.Start("slotkit", "slot", "1")
	ask := p.AwaitAsk(asking)
	b.visit(ask.Link)
	b.write(ask.TextHint, "Bottle green\r")
	p.Await(asking, "done")
	p.Await(parked, "done")
	slot.Signal(syscall.SIGTERM)
	slot.Wait()
	testrig.Contains(t, b.openCard(asking), "landed", "As it landed", "Bottle green", fmt.Sprintf("answers/%d.txt", asking))
	return parked
}

// Caddy serves the page under a name and a path of its own, as a tunnel does.
func TestPageBehindAReverseProxy(t *testing.T) {
	t.Parallel()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testrig.Must(t, err)
	defer listener.Close()
	socket, err := listener.File()
	testrig.Must(t, err)
	defer socket.Close()
	site := fmt.Sprint("http://laptop.localhost:", listener.Addr().(*net.TCPAddr).Port) // Chromium takes any such name for loopback

	p := slottest.New(t, fmt.Sprintf("inbox.url = %q", site+"/shop"))
	direct, server := servePage(p.Repo, "0")
	p.At(p.Dir).Write("Caddyfile", fmt.Sprintf(`{
	admin off
	auto_https off
}
%s {
	bind fd/3
	handle_path /shop/* {
		reverse_proxy %s
	}
}
`, site, originOf(direct)))
	caddy := p.At(p.Dir).Command(testrig.Tool(t, "caddy"), "run", "--config", "Caddyfile")
	caddy.ExtraFiles = []*os.File{socket}
	testrig.Start(t, caddy).WaitFor("serving initial configuration")
	link := site + "/shop" + direct[len(originOf(direct)):]
	testrig.Contains(t, server.Output(), link)

	b := openTab(t, p.Sandbox)
	b.asPhone()
	b.visit(link)
	unblockTwoCards(p, b)
	b.closeCardView()
	testrig.Equal(t, b.value("location.href"), site+"/shop/")

	// The proxy's own error is not taken for the page's answer.
	b.press("Add card")
	b.write("What should change", "Sweep up")
	server.Signal(syscall.SIGINT)
	server.Wait()
	b.press("Add this card")
	b.shows("it is not known whether this was done")
	testrig.Equal(t, b.typedIn("title"), "Sweep up")
}

func TestPageOnGitea(t *testing.T) {
	t.Parallel()
	config := fmt.Sprintf("base = \"main\"\n[review]\nrequired = false\n[agent]\ncommand = [%q, \"stand-in\"]\n", testrig.Binary(t))
	g := newGiteaSite(t, testrig.New(t).Init("audit"), config)
	const failingRun = "http://127.0.0.1/runs/7"
	g.runCI(func(branch, _ string) forge.Check {
		if branch == "card/1-break-the-build" {
			return forge.Check{Name: "ci", State: forge.CheckFailed, Summary: "2 tests fail", URL: failingRun}
		}
		return forge.Check{Name: "ci", State: forge.CheckPassed}
	})
	p := slottest.Project{Repo: g.clone("desk", g.Gitea.URL)}
	link, _ := servePage(p.Repo, "0")
	b := openTab(t, p.Sandbox)
	b.asPhone()
	b.visit(link)

	// A pull request whose check has failed.
	p.Slotkit("card", "add", "Break the build")
	p.Git("switch", "-q", "-c", p.Slotkit("card", "claim", "1"))
	p.Commit("Break the build", "build.txt", "broken\n")
	p.Slotkit("gate")
	p.Slotkit("pr", "--note", "NONE")
	p.Refused(1, "2 tests fail", "pr", "wait")
	p.Git("switch", "-q", "main")
	testrig.Contains(t, b.openCard(1), `The check "ci" failed. 2 tests fail`, "+broken")
	home := fmt.Sprintf("%s/%s/%s", g.Gitea.URL, g.Owner, g.Name)
	testrig.Equal(t, b.value(`[...card.querySelectorAll("nav a")].map((a) => a.href).join(" ")`), home+"/issues/1 "+home+"/pulls/2 "+failingRun)
	b.lookAtDialog("card-gitea-phone")
	b.press("Close card")
	b.press("Close this card")
	b.shows("Card #1 is closed.")
	state, _, _ := g.issue(1)
	testrig.Equal(t, state, "closed")

	parked := unblockTwoCards(p, b)
	state, _, _ = g.issue(parked)
	testrig.Equal(t, state, "closed")

	// Making an outsider's card ready vouches for the text on the screen, and for no other.
	stranger, err := g.Gitea.AddUser(t.Context(), "stranger")
	testrig.Must(t, err)
	theirs := g.Gitea.Client(t.Context(), stranger)
	issue, _, err := theirs.CreateIssue(g.Owner, g.Name, sdk.CreateIssueOption{Title: "Fix a typo", Body: "In the **README**"})
	testrig.Must(t, err)
	number := int(issue.Index)
	testrig.Contains(t, b.openCard(number), "As typed by stranger", "In the **README**")
	_, _, err = theirs.EditIssue(g.Owner, g.Name, issue.Index, sdk.EditIssueOption{Body: new("And in the licence")})
	testrig.Must(t, err)
	b.press("Make ready")
	b.shows("stranger is not known to have write access")
	b.press("Put it in the queue")
	b.shows("was edited after you opened it")
	testrig.Equal(t, p.Card(number).State, "draft")
	b.press("Cancel")
	b.shows("And in the licence")
	b.press("Make ready")
	b.press("Put it in the queue")
	b.shows(fmt.Sprintf("Card #%d is ready", number))
	testrig.Equal(t, p.Card(number).State, "ready")
}
