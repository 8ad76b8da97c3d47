package detect

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	// reportOption matches the options of test runners that name a report, and a log that is kept with tee.
	reportOption = lazyRegexp(`\s(?:--?(?:coverprofile|junit-?xml|junitfile|jsonfile|log-junit|output-path|outputFile|` +
		`coverage-(?:clover|cobertura|php|(html|xml)))[= ]|--cov-report[= ](?:xml|json|lcov):|tee +(?:-a +)?)["']?([^\s"';&|)-][^\s"';&|)]*)`)
	coverageData = lazyRegexp(`\bcoverage run\b|\s--cov([= ]|$)`)
	coverageXML  = lazyRegexp(`(?m)(\bcoverage xml|--cov-report[= ]xml) *($|[;&]|--[^o])`)
	changesDir   = lazyRegexp(`(^|[\s;&(])(cd|pushd)\s`)
	removal      = lazyRegexp(`\b(rm|mv)\s.*`)
)

// reportsOf lists the reports that a script writes, from its folder. A folder of reports ends in a slash.
func reportsOf(script string) (files []string) {
	for _, found := range reportOption().FindAllStringSubmatch(script, -1) {
		file := path.Clean(found[2])
		if found[1] != "" {
			file += "/"
		}
		files = append(files, file)
	}
	if coverageData().MatchString(script) {
		files = append(files, ".coverage")
	}
	if coverageXML().MatchString(script) {
		files = append(files, "coverage.xml")
	}
	return slices.DeleteFunc(files, func(file string) bool { return !filepath.IsLocal(file) || strings.ContainsAny(file, "$~`{*") })
}

// noteReports names the reports that the steps leave in the tree and that git does not ignore. Each would cost the receipt.
func (c *Choices) noteReports(r *repository, steps []step) {
	var lines []string
	for _, s := range steps {
		script := makeComment().ReplaceAllString(s.Script, "") + "\n" + r.recipes(s.Script)
		removed := strings.Join(removal().FindAllString(script, -1), " ")
		for _, report := range reportsOf(script) {
			file := path.Join(cmp.Or(s.Dir, "."), report)
			if strings.HasSuffix(report, "/") {
				file += "/"
			}
			line := "/" + file
			if changesDir().MatchString(script) || strings.Contains(s.Dir, "$") {
				line = path.Base(report)
			}
			if !slices.Contains(lines, line) && !calls(removed, path.Base(report)) && !r.ignores(file) {
				lines = append(lines, line)
			}
		}
	}
	if len(lines) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("the gate writes reports that git does not ignore, and so would get no receipt: add `%s` to .gitignore",
			strings.Join(lines, "` and `")))
	}
}
