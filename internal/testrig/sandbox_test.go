package testrig

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAProgramIsLeftOffThePath(t *testing.T) {
	box := New(t)
	box.At(box.Dir).Write("with/codex", "", "with/other", "it", "without/other", "")
	dirs := filepath.SplitList(box.pathWithout("codex", box.Path("with"), box.Path("without")))
	Equal(t, dirs[1], box.Path("without"))
	left, err := filepath.Glob(filepath.Join(dirs[0], "*"))
	Must(t, err)
	Equal(t, left, []string{filepath.Join(dirs[0], "other")})
	content, err := os.ReadFile(left[0])
	Must(t, err)
	Equal(t, string(content), "it")
}
