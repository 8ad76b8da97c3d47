//go:build e2e

package e2e

import (
	"os"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

var planCall = regexp.MustCompile(`"name":"ExitPlanMode","input"`)

// The slot, Claude Code and Chromium are real. The model is a script.
func TestPageHasTheConversationOfAParkedCard(t *testing.T) {
	p, api := withClaude(t)
	p.Publish()
	p.Add("Mend the roof")
	api.Script("Mend the roof", slices.Concat(presenting("# Slate first\n\nThen the \"ridge\".\n"), []claudetest.Step{
		claudetest.Bash(`mage card park --reason "The slates are sold out"`), claudetest.Bash("mage end-session"), claudetest.Say("Parked.")})...)
	api.Aside("Would tin do?", claudetest.Say("Tin would rust."))
	term := p.Terminal("slotkit", "slot", "1", "--drain")
	b := openPage(p.Repo)

	b.shows("Slate first")
	testrig.Eventually(t, "the plan in the transcript", func() bool {
		raw, _ := os.ReadFile(p.Record(1).Transcript)
		return planCall.Match(raw)
	})
	b.press("Go to source")
	b.shows("ExitPlanMode:\n# Slate first\n\nThen the \"ridge\".")
	testrig.Lacks(t, b.value(`document.querySelector(".source").innerText`), `{"`)
	b.write("Ask for changes", "Looks good")
	b.press("Approve")
	b.notices("Sent to slot 1 #1: plan approved: Looks good")

	p.Await(1, "parked")
	term.Wait()
	b.shows("The slates are sold out")
	b.press("Go to source")
	b.shows("Bash: mage card park")
	b.press("Ask about this")
	b.write("read-only copy", "Would tin do?\r")
	b.shows("Tin would rust.")
	testrig.Contains(t, api.WaitFor("Would tin do?").Text(), "Slate first", "no longer waits")
	testrig.Contains(t, p.Slotkit("card", "log", "1", "--transcript"), "│ # Slate first")

	other := p.Clone("other")
	b = openPage(other.Repo)
	b.press("Go to source")
	b.shows("card #1 was last with slot 1 on")
	other.Refused(exit.Failed, "a conversation stays in that slot's clone", "asks", other.Asks()[0].ID, "--about", "Why?")
}

// One slot is files, and the other runs the stand-in.
func TestPageWordsEachAnswerToAPlanAndSendsItsText(t *testing.T) {
	t.Parallel()
	s := quietShop(t, 1)
	s.request(1, "ExitPlanMode", `{"plan": "# Slate first"}`)
	b := openPage(s.Repo)
	b.write("Ask for changes", "Use tin\r")
	b.notices("Sent to slot 1 #1: asked for changes: Use tin")
	testrig.Contains(t, <-s.outputs[0], "Use tin")

	p := slottest.New(t, `plan.approval = "required"`)
	p.Add("Mend the roof")
	p.Drain("--plan")
	b = openPage(p.Repo)
	b.write("Ask for changes", "Mind the gutter")
	b.press("Approve")
	b.notices("Sent to card #1: plan approved: Mind the gutter")
	testrig.Contains(t, p.Card(1).Text, "Mind the gutter")
}

func TestNothingClaimsCalmBeforeTheClaimsAreRead(t *testing.T) {
	t.Parallel()
	p := slottest.New(t, `forge.poll = "200ms"`)
	origin := p.Publish()
	p.Add("Mend the roof")
	p.Slotkit("card", "park", "1", "--reason", "The slates are sold out")
	fresh := p.Clone("fresh")
	testrig.Must(t, os.Rename(origin.Root, origin.Root+".away"))

	listed := fresh.Run("slotkit", "asks")
	testrig.Contains(t, listed.Stderr, "the claims could not be fetched")
	testrig.Lacks(t, listed.Stdout+listed.Stderr, "Nothing needs you")
	testrig.Contains(t, fresh.Run("slotkit", "status").Stdout, "More may need you")
	link, server := servePage(fresh.Repo, "0")
	b := openTab(t, p.Sandbox)
	b.visit(link)
	b.shows("It is not known whether anything needs you")
	testrig.Lacks(t, b.text(), "Nothing needs you")

	testrig.Must(t, os.Rename(origin.Root+".away", origin.Root))
	b.press("Make ready")
	b.shows("Nothing needs you.")
	server.Signal(syscall.SIGINT)
	b.shows("Not connected")
	testrig.Lacks(t, b.text(), "Nothing needs you")
}
