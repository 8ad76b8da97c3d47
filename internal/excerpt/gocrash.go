package excerpt

import "strings"

// maxCrashMessage is how many lines may come between a panic and its first goroutine.
const maxCrashMessage = 20

// goCrash reads a Go program's panic or fatal error, with its stacks.
type goCrash struct{ inStacks bool }

func (g *goCrash) read(s *scan, line string) bool {
	switch {
	case s.open == nil && startsCrash(line):
		g.inStacks = false
		s.begin(newPassage(line))
	case s.open == nil, strings.HasPrefix(line, "FAIL\t"):
		return false
	case strings.HasPrefix(line, "goroutine "):
		g.inStacks = true
		s.open.add(line)
	case g.inStacks && isStackLine(line), !g.inStacks && s.open.length < maxCrashMessage:
		s.open.addLine(line, isTestFrame(line))
	default:
		return false
	}
	return true
}

func startsCrash(line string) bool { return startsWithAny(line, "panic: ", "fatal error: ") }

func isStackLine(line string) bool {
	return line == "" || startsWithAny(line, "\t", "created by ", "...", "exit status ") || strings.HasSuffix(line, ")")
}

// isTestFrame tells the frames of a stack that show where a test crashed or hangs.
func isTestFrame(line string) bool {
	return strings.HasPrefix(line, "\t") && strings.Contains(line, "_test.go:")
}
