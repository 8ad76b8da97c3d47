package herdr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

// OpenTab runs a script for /bin/sh in a new background tab of the pane's workspace. The tab closes when the script ends.
func (p Pane) OpenTab(ctx context.Context, label, dir, script string) error {
	// An interruption half-way would leave an empty tab. Each call has its time-out.
	ctx = context.WithoutCancel(ctx)
	args := []string{"tab", "create", "--cwd", dir, "--label", label, "--no-focus"}
	if p.workspace != "" {
		args = append(args, "--workspace", p.workspace)
	}
	out, err := p.call(ctx, args...)
	if err != nil {
		return err
	}
	var created struct {
		Result struct {
			Tab struct {
				ID string `json:"tab_id"`
			}
			Pane struct {
				ID string `json:"pane_id"`
			} `json:"root_pane"`
		}
	}
	if json.Unmarshal(out, &created) != nil || created.Result.Pane.ID == "" {
		err = fmt.Errorf("%s tab create named no pane: %q", Program, text.Fit(string(out), maxError))
	} else {
		_, err = p.call(ctx, "pane", "run", created.Result.Pane.ID, lineToRun(script))
	}
	if err != nil && created.Result.Tab.ID != "" {
		_, closeErr := p.call(ctx, "tab", "close", created.Result.Tab.ID)
		return errors.Join(err, closeErr)
	}
	return err
}

// lineToRun returns the keystrokes by which the user's shell replaces itself with a script. No one way of quoting covers
// every path: fish reads backslashes inside single quotes, and a line editor takes a tab or a byte above ASCII for a key.
// So such bytes are typed as octal escapes, which /bin/sh decodes. The leading space keeps the line out of the history
// of shells that are set up for that.
func lineToRun(script string) string {
	var escaped strings.Builder
	for _, b := range []byte(script) {
		if b < ' ' || b > '~' || strings.ContainsRune(`'\!%`, rune(b)) {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	if escaped.String() == script {
		return " exec /bin/sh '" + script + "'"
	}
	return ` exec /bin/sh -c 'exec /bin/sh "$(printf "$0")"' '` + escaped.String() + "'"
}
