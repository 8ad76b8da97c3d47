package joblog

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestOutputKeepsIndentationAndDropsStampsAndCleanUp(t *testing.T) {
	const at = "2026-01-02T03:04:05.6789012Z"
	log := "\uFEFF" + at + " --- FAIL: TestA\r\n" + at + "     a_test.go:1: wrong\n" + at + "\nno-stamp-but-a-long-first-word here\n"
	const want = "--- FAIL: TestA\n    a_test.go:1: wrong\n\nno-stamp-but-a-long-first-word here"
	testrig.Equal(t, Output(log), want)
	testrig.Equal(t, Output(log+at+" ##[error]exit code 1\n"+at+" Post job cleanup.\n"), want+"\n##[error]exit code 1")
}
