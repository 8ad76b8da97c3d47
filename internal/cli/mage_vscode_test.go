//go:build vscode

package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
)

// The editor, Mage, the slots and Claude Code are real. With VSCODE_SCREENSHOT set to a file, it saves the last window.
func TestVSCodeOpensThreeSlotsSideBySide(t *testing.T) {
	repo := testrig.NewWithGo(t).Init("shop", "Makefile", "test:\n\tsort -c teas.txt\n", "teas.txt", "green\n")
	repo.Slotkit("init")
	repo.Commit("Adopt slotkit")
	repo.OK(repo.Path("bin", "mage"), "status") // warms the caches
	// Tasks get the login shell's PATH.
	repo.At(repo.Path("home")).Write(".bash_profile", fmt.Sprintf("PATH=%s:$PATH\n", repo.Path("bin")))

	for round := range 10 {
		t.Run(fmt.Sprint("opening ", round+1), func(t *testing.T) {
			var banners []string
			for _, pane := range openFolder(t, repo).waitForPanes(t, "Enter") {
				banners = append(banners, regexp.MustCompile(`slotkit slot \d`).FindString(pane))
			}
			testrig.Equal(t, banners, []string{"slotkit slot 1", "slotkit slot 2", "slotkit slot 3"})
		})
	}

	api, never := claudetest.Start(t, repo), make(chan struct{})
	repo.Commit("Name the agent", "slotkit.toml", strings.Replace(repo.Read("slotkit.toml"), "[agent]\n", fmt.Sprintf("[agent]\ncommand = [%q]\n", api.Command), 1))
	api.Script("", claudetest.Bash("git status --short --branch"), claudetest.Bash("mage gate"), claudetest.Hold(never))
	for _, title := range []string{"List the teas", "Open on Sundays", "Take card payments"} {
		repo.Slotkit("card", "add", title)
	}
	t.Run("with cards", func(t *testing.T) {
		window := openFolder(t, repo)
		testrig.Eventually(t, "three gates", func() bool {
			return len(slices.DeleteFunc(api.Requests(), func(r claudetest.Request) bool { return !strings.Contains(r.LastResult().Text, "Receipt") })) == 3
		})
		testrig.Contains(t, strings.Join(window.waitForPanes(t, "Claude Code"), ""), "#1", "#2", "#3")
		picture, err := chromedp.Run(window, chromedp.CaptureScreenshot())
		testrig.Must(t, cmp.Or(err, os.WriteFile(cmp.Or(os.Getenv("VSCODE_SCREENSHOT"), os.DevNull), picture, 0o644)))
	})
}

type window struct{ context.Context }

// openFolder starts a VS Code that has never seen the folder, but may run its tasks. When the test ends it is shut
// down, and the slots must go with it.
func openFolder(t *testing.T, repo *testrig.Repo) window {
	data := t.TempDir()
	repo.At(data).Write("User/settings.json", `{"task.allowAutomaticTasks": "on", "terminal.integrated.gpuAcceleration": "off",
		"workbench.startupEditor": "none", "workbench.colorTheme": "Default Dark Modern", "chat.disableAIFeatures": true,
		"workbench.secondarySideBar.defaultVisibility": "hidden"}`)
	t.Cleanup(func() {
		testrig.Eventually(t, "the slots' end", func() bool {
			return !slices.ContainsFunc(session.All(state.Dir(filepath.Join(repo.Root, ".git", "slotkit"))), session.Slot.Running)
		})
	})
	editor := testrig.Tool(t, "code-server")
	ownNode := "PATH=" + filepath.Dir(editor) + ":" + repo.Path("bin") + ":" + repo.SystemPath()
	server := testrig.Start(t, repo.With(ownNode).Command(editor, "--auth=none", "--bind-addr=127.0.0.1:0", "--user-data-dir="+data,
		"--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"))
	server.WaitFor("Not serving HTTPS")
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(server.Output())

	browser, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testrig.Tool(t, "chromium")), chromedp.WindowSize(1600, 700), chromedp.Flag("disable-component-update", true),
		chromedp.Env("HOME="+repo.Path("home"), "TMPDIR="+repo.Path("tmp")), chromedp.WSURLReadTimeout(testrig.Patience))...)
	t.Cleanup(stop)
	page, closePage := chromedp.NewContext(browser)
	t.Cleanup(closePage)
	_, err := chromedp.Run(page, chromedp.Navigate(url+"?folder="+repo.Root))
	testrig.Must(t, err)
	return window{page}
}

// waitForPanes returns the visible terminals from left to right, once there are three in a row that all show want.
func (w window) waitForPanes(t *testing.T, want string) (panes []string) {
	t.Helper()
	const topRow = `[...document.querySelectorAll(".xterm-rows")]
		.filter(pane => pane.checkVisibility())
		.map(pane => ({box: pane.getBoundingClientRect(), text: pane.innerText.replaceAll("\u00a0", " ")}))
		.filter((pane, _, all) => pane.box.y == all[0].box.y)
		.sort((a, b) => a.box.x - b.box.x)
		.map(pane => pane.text)`
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the panes showed %q", panes)
		}
	})
	for count := 1; count <= 3; count++ { // they start one after another, so each has its own deadline
		testrig.Eventually(t, fmt.Sprintf("%d panes that show %s", count, want), func() bool {
			var err error
			panes, err = chromedp.Run(w, chromedp.Evaluate[[]string](topRow))
			testrig.Must(t, err)
			return len(slices.DeleteFunc(slices.Clone(panes), func(pane string) bool { return !strings.Contains(pane, want) })) >= count
		})
	}
	testrig.Equal(t, len(panes), 3)
	return panes
}
