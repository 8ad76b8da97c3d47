//go:build !mage

package main

import "embed"

// source is what init copies into a repository: the files that the binary is built from, and no test or test rig. Only
// the root package can embed them. TestTheBinaryEmbedsExactlyItsOwnSource compares them with what Go builds from.
//
// The first three lines name single files and assets. In a repository's copy, *.json also takes in the manifest.
//
// The other lines take Go files by pattern. A pattern cannot say "except", and must match at least one file. So each
// line has four broad ones: a name that does not end in test.go differs from that ending in one of four places.
// rest.go is too short for them. None matches a leading dot, since Go refuses to embed Emacs's lock links.
//
//	[^.]*/             the top folders
//	[^.fi]*/*/         the folders in those, but not in forge and internal
//	[fi]*/[^befst]*/   the folders in forge and internal whose first letter,
//	[fi]*/?[^2eoy]*/   second
//	[fi]*/??[^enrs]*/  or third is not that of bench, e2e, forgetest, systest or testrig
//	[^.]*/[^t]*/*/     one and two levels deeper, but not in internal/testrig
//
//go:embed go.mod go.sum main.go source.go magefile.go *.json .vscode/tasks.json forge/github/rest.go
//go:embed [^.]*/*.tmpl spec/README.md agent/inbox/page/static internal/cli/adopt/templates
//go:embed all:agent/claude/plugin all:agent/claude/skills
//go:embed [^.]*/[^.]*[^t].go [^.]*/[^.]*[^s]?.go [^.]*/[^.]*[^e]??.go [^.]*/[^.]*[^t]???.go
//go:embed [^.fi]*/*/[^.]*[^t].go [^.fi]*/*/[^.]*[^s]?.go [^.fi]*/*/[^.]*[^e]??.go [^.fi]*/*/[^.]*[^t]???.go
//go:embed [fi]*/[^befst]*/[^.]*[^t].go [fi]*/[^befst]*/[^.]*[^s]?.go [fi]*/[^befst]*/[^.]*[^e]??.go [fi]*/[^befst]*/[^.]*[^t]???.go
//go:embed [fi]*/?[^2eoy]*/[^.]*[^t].go [fi]*/?[^2eoy]*/[^.]*[^s]?.go [fi]*/?[^2eoy]*/[^.]*[^e]??.go [fi]*/?[^2eoy]*/[^.]*[^t]???.go
//go:embed [fi]*/??[^enrs]*/[^.]*[^t].go [fi]*/??[^enrs]*/[^.]*[^s]?.go [fi]*/??[^enrs]*/[^.]*[^e]??.go [fi]*/??[^enrs]*/[^.]*[^t]???.go
//go:embed [^.]*/[^t]*/*/[^.]*[^t].go [^.]*/[^t]*/*/[^.]*[^s]?.go [^.]*/[^t]*/*/[^.]*[^e]??.go [^.]*/[^t]*/*/[^.]*[^t]???.go
//go:embed [^.]*/[^t]*/*/*/[^.]*[^t].go [^.]*/[^t]*/*/*/[^.]*[^s]?.go [^.]*/[^t]*/*/*/[^.]*[^e]??.go [^.]*/[^t]*/*/*/[^.]*[^t]???.go
var source embed.FS
