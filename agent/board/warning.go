package board

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

const outOfDateWords = "the queue and other machines' slots may be out of date"

func outOfDate(cause error) error { return fmt.Errorf("%s: %w", outOfDateWords, cause) }

// IsOutOfDate reports whether a warning says that the forge or the remote could not be read.
func (b Board) IsOutOfDate() bool {
	return slices.ContainsFunc(b.Warnings, func(warning string) bool { return strings.HasPrefix(warning, outOfDateWords) })
}

// WithWarnings adds a line to warnings for each cause among errs that they lack.
func WithWarnings(warnings []string, errs ...error) []string {
	for _, cause := range causesOf(errs...) {
		if line := git.Brief(cause); !slices.Contains(warnings, line) {
			warnings = append(warnings, line)
		}
	}
	return warnings
}

// joinDistinct joins errors without repeats, since several parts of the board read the same files.
func joinDistinct(errs ...error) error {
	var distinct []error
	for _, cause := range causesOf(errs...) {
		if !slices.ContainsFunc(distinct, func(seen error) bool { return seen.Error() == cause.Error() }) {
			distinct = append(distinct, cause)
		}
	}
	return errors.Join(distinct...)
}

// causesOf undoes errors.Join. An error that wraps several others in words of its own is one cause.
func causesOf(errs ...error) (causes []error) {
	for _, err := range errs {
		several, wraps := err.(interface{ Unwrap() []error })
		switch {
		case err == nil:
		case wraps && fmt.Sprint(errors.Join(several.Unwrap()...)) == err.Error():
			causes = append(causes, causesOf(several.Unwrap()...)...)
		default:
			causes = append(causes, err)
		}
	}
	return causes
}
