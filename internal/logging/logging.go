// Package logging sends log/slog's default logger to a clone's log file, since a slot's terminal belongs to its
// session and a hook's output to its client.
package logging

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// EnvDebug, set to 1, adds every git and forge call to the log.
	EnvDebug = "SLOTKIT_DEBUG"

	generationSize = 4 << 20
	// maxValue is the limit on one attribute, in columns. An error can quote a whole build log.
	maxValue = 2000
)

// File is a clone's log.
func File(clone state.Dir) state.Lines {
	return state.Lines{Path: clone.Path("log.jsonl"), Version: 1, Limit: generationSize}
}

// Off discards what is logged. It serves until the clone is known.
func Off() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

// To logs to a clone's file from now on. The file is not touched until there is something to write.
func To(clone state.Dir) {
	options := &slog.HandlerOptions{ReplaceAttr: sanitise}
	if os.Getenv(EnvDebug) == "1" {
		options.Level = slog.LevelDebug
	}
	slog.SetDefault(slog.New(slog.NewJSONHandler(appender{File(clone)}, options)).With("pid", os.Getpid()))
}

// Dropped logs an error that the caller goes on without. action says what failed, and args are slog's pairs. It does
// nothing for nil, or for work that was only interrupted.
func Dropped(err error, action string, args ...any) {
	if err != nil && !errors.Is(err, context.Canceled) {
		slog.Warn("cannot "+action, append(args, "error", err.Error())...)
	}
}

func sanitise(_ []string, attr slog.Attr) slog.Attr {
	if attr.Value.Kind() == slog.KindString {
		attr.Value = slog.StringValue(text.Fit(text.HideCredentials(attr.Value.String()), maxValue))
	}
	return attr
}

// appender relies on slog's handlers, which make one Write for each record.
type appender struct{ file state.Lines }

func (a appender) Write(record []byte) (int, error) {
	return len(record), a.file.Append(bytes.TrimSuffix(record, []byte("\n")))
}
