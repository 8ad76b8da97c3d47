package inbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"os/exec"
	"sync"
	"time"

	"github.com/slotkit/slotkit/internal/config"
)

const announceTimeout = 15 * time.Second

// announce sends an ask to every channel at once, so that one which hangs holds up no other. The detail stays on
// this machine.
func announce(ctx context.Context, to config.Notify, ask Ask) error {
	ctx, cancel := context.WithTimeout(ctx, announceTimeout)
	defer cancel()
	ask.Detail, ask.Format = "", ""
	ask.Rules = nil
	title := ask.Who() + " needs you"
	payload, err := json.Marshal(struct {
		Ask
		Title string `json:"title"`
	}{ask, title})
	if err != nil {
		return err
	}
	var failures [3]error
	var sending sync.WaitGroup
	if to.Ntfy != "" {
		header := http.Header{"Title": {mime.BEncoding.Encode("utf-8", title)}, "Click": {ask.Link}}
		sending.Go(func() { failures[0] = post(ctx, "notify.ntfy", to.Ntfy, header, []byte(ask.Summary+"\n"+ask.Link)) })
	}
	if to.Webhook != "" {
		header := http.Header{"Content-Type": {"application/json"}}
		sending.Go(func() { failures[1] = post(ctx, "notify.webhook", to.Webhook, header, payload) })
	}
	if len(to.Command) > 0 {
		sending.Go(func() { failures[2] = run(ctx, to.Command, append(payload, '\n')) })
	}
	sending.Wait()
	return errors.Join(failures[:]...)
}

// post names the key in its errors and never the address, which is often the secret.
func post(ctx context.Context, key, address string, header http.Header, body []byte) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("%s is not a URL", key)
	}
	req.Header = header
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		if named, ok := errors.AsType[*url.Error](err); ok {
			err = named.Err
		}
		return fmt.Errorf("%s: %w", key, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s answered %s", key, resp.Status)
	}
	return nil
}

func run(ctx context.Context, command []string, input []byte) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(input), time.Second
	if output, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("notify.command: %w %s", err, oneLine(string(output)))
	}
	return nil
}
