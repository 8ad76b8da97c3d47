package pathspec

import "testing"

func TestOverlap(t *testing.T) {
	t.Parallel()
	for pair, want := range map[[2]string]bool{
		{"a/b.go", "a/b.go"}:         true,
		{"a/", "./a/b.go"}:           true,
		{"a/*.go", "a/b.go"}:         true,
		{"**/*.go", "a"}:             true,
		{"a/**", "a/b/*.go"}:         true,
		{"a/x*.go", "a/*y.go"}:       true,
		{"a/b.go", "a/c.go"}:         false,
		{"a", "ab"}:                  false,
		{"a/*.go", "a/b.md"}:         false,
		{"a/*.go", "b/*.go"}:         false,
		{"*.md", "src"}:              false,
		{"**/*.go", "docs/**/*.md"}:  false,
		{"a/**/*_test.go", "a/b.go"}: false,
	} {
		if Overlap(pair[:1], pair[1:]) != want || Overlap(pair[1:], pair[:1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}
