package weakened

// addition is a line that only the changed file has.
type addition struct {
	line
	precedesKept bool // a line that its test already had comes after it
}

// compare pairs each line with its like in the same test, wherever that test now is in the file. A diff would not do:
// to a diff, moving the end of a test into a new function is a pure insertion.
func compare(before, after []line) (removed []line, added []addition) {
	removed = unpaired(before, after, sameTest)
	fresh := unpaired(after, before, sameTest)

	// A renamed test has changed one line, not all of them.
	oldTests, newTests := testSet(before), testSet(after)
	renamed := func(l line) identity {
		if !oldTests[l.test] || !newTests[l.test] {
			l.test = renamedTest
		}
		return l.identity
	}
	removed, fresh = unpaired(removed, fresh, renamed), unpaired(fresh, removed, renamed)

	isFresh := map[int]bool{}
	for _, l := range fresh {
		isFresh[l.number] = true
	}
	lastKept := map[string]int{}
	for _, l := range after {
		if !isFresh[l.number] && oldTests[l.test] {
			lastKept[l.test] = l.number
		}
	}
	for _, l := range fresh {
		added = append(added, addition{l, l.number < lastKept[l.test]})
	}
	return removed, added
}

// renamedTest stands for any test that only one side has. No real name holds a line end.
const renamedTest = "\n"

func sameTest(l line) identity { return l.identity }

// unpaired returns the lines that are left when each of others has taken one that is like it.
func unpaired(lines, others []line, identify func(line) identity) (left []line) {
	available := map[identity]int{}
	for _, l := range others {
		available[identify(l)]++
	}
	for _, l := range lines {
		if id := identify(l); available[id] > 0 {
			available[id]--
		} else {
			left = append(left, l)
		}
	}
	return left
}

func testSet(lines []line) map[string]bool {
	tests := map[string]bool{"": true}
	for _, l := range lines {
		tests[l.test] = true
	}
	return tests
}

// testNames lists the tests that hold lines, each once.
func testNames(lines []line) (names []string) {
	seen := map[string]bool{"": true}
	for _, l := range lines {
		if !seen[l.test] {
			seen[l.test] = true
			names = append(names, l.test)
		}
	}
	return names
}
