//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/slotkit/slotkit/internal/testrig"
)

// servePage runs `slotkit inbox` and returns the link that it prints.
func servePage(repo *testrig.Repo, listen string) (link string, server *testrig.Process) {
	server = repo.Start("slotkit", "inbox", "--listen", listen)
	server.WaitFor("Ctrl-C")
	return regexp.MustCompile(`http://\S+`).FindString(server.Output()), server
}

// tab is a tab of real Chromium.
type tab struct {
	t     *testing.T
	ctx   context.Context
	touch bool
}

func openTab(t *testing.T, sandbox *testrig.Sandbox) *tab {
	browser, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testrig.Tool(t, "chromium")), chromedp.StartTimeout(testrig.Patience),
		chromedp.Env("HOME="+sandbox.Path("home"), "TMPDIR="+sandbox.Path("tmp")),
		chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	testrig.Must(t, chromedp.Do(ctx))
	b := &tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the page showed:\n" + b.text())
		}
	})
	return b
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testrig.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	testrig.Must(b.t, err)
	return result
}

func (b *tab) asPhone() {
	b.touch = true
	run(b, chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateScale(2)))
}

func (b *tab) asDesktop() {
	b.touch = false
	run(b, chromedp.EmulateViewport(1200, 844))
}

// visit goes to a link, which may differ from the present one only in its fragment.
func (b *tab) visit(link string) {
	b.t.Helper()
	run(b, chromedp.Navigate("about:blank"))
	run(b, chromedp.Navigate(link))
}

func (b *tab) value(script string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
}

func (b *tab) until(condition string) {
	b.t.Helper()
	testrig.Eventually(b.t, condition, func() bool { return b.value("Boolean("+condition+")") == "true" })
}

func (b *tab) text() string { return b.value("document.body.innerText") }

func (b *tab) shows(words string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.body.innerText.includes(%q)", words))
}

// press taps or clicks the first control that has these words, once nothing covers it. It tries again if the control
// has moved from under the finger.
func (b *tab) press(words string) {
	b.t.Helper()
	testrig.Eventually(b.t, "a control with "+words, func() bool {
		at := run(b, chromedp.Evaluate[[]float64](fmt.Sprintf(`(() => {
			const onTop = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
			const control = [...onTop.querySelectorAll("button, a, label, textarea, input")]
				.find((c) => c.checkVisibility() && !c.matches(":disabled") && (c.placeholder || c.innerText).includes(%q));
			const isLoading = document.querySelectorAll("main[hidden], #sign-in[hidden], #offline[hidden]").length === 3;
			if (!control || isLoading) return []; // the first poll moves the notices
			control.scrollIntoView({ block: "center" });
			window.missed = true;
			control.addEventListener("pointerdown", () => (window.missed = false), { once: true });
			const box = control.getBoundingClientRect(), [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
			return control.contains(document.elementFromPoint(x, y)) ? [x, y] : [];
		})()`, words)))
		switch {
		case len(at) == 0:
			return false
		case b.touch:
			run(b, chromedp.TapXY(at[0], at[1]))
		default:
			run(b, chromedp.MouseClickXY(at[0], at[1]))
		}
		return b.value("window.missed") != "true"
	})
}

func (b *tab) keys(keys string) {
	b.t.Helper()
	run(b, chromedp.KeyEvent(keys))
}

// write types into the field with this placeholder.
func (b *tab) write(placeholder, keys string) {
	b.t.Helper()
	b.press(placeholder)
	b.until(fmt.Sprintf("document.activeElement.placeholder?.includes(%q)", placeholder))
	b.keys(keys)
}

// look checks that the page fits the screen's width and has a light and a dark look. With SLOTKIT_SCREENSHOTS set to
// a folder, it saves both there.
func (b *tab) look(name string) {
	b.t.Helper()
	b.until(`!document.querySelector(".moving")`) // the answers are dimmed until then
	testrig.Equal(b.t, b.value("document.documentElement.scrollWidth <= visualViewport.width && visualViewport.scale === 1"), "true")
	var backgrounds []string
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		testrig.Must(b.t, err)
		backgrounds = append(backgrounds, b.value("getComputedStyle(document.body).backgroundColor"))
		if dir := os.Getenv("SLOTKIT_SCREENSHOTS"); dir != "" {
			testrig.Must(b.t, os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), run(b, chromedp.CaptureScreenshot()), 0o644))
		}
	}
	testrig.Lacks(b.t, backgrounds[0], backgrounds[1])
}

func originOf(link string) string {
	origin, _, _ := strings.Cut(link, "/#")
	return origin
}
