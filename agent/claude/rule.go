package claude

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// rule is a permission rule, as hooks and the client exchange it.
type rule struct {
	Tool    string `json:"toolName"`
	Content string `json:"ruleContent,omitempty"`
}

// String returns the rule as settings and agent.allow hold it.
func (r rule) String() string {
	if r.Content == "" {
		return r.Tool
	}
	return r.Tool + "(" + strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(r.Content) + ")"
}

func parseRule(text string) rule {
	tool, rest, _ := strings.Cut(text, "(")
	content := strings.TrimSuffix(rest, ")")
	return rule{Tool: tool, Content: strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")").Replace(content)}
}

// literalGlob returns the pattern that matches only path, in a rule and in git's config.
func literalGlob(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(path)
}

// pathRule is a tool's rule for one file. Two slashes start an absolute path.
func pathRule(tool, path string) rule { return rule{Tool: tool, Content: "/" + literalGlob(path)} }

// folderRule allows a tool all that is in a folder. A rule for Edit covers every tool that writes, and reading too.
func folderRule(tool, dir string) rule {
	whole := pathRule(tool, strings.TrimSuffix(dir, "/"))
	whole.Content += "/**"
	return whole
}

// suggestion is what the client's own dialog offers to allow from now on.
type suggestion struct {
	Type, Behavior string
	Rules          []rule
	Directories    []string
}

// suggestions returns nil where the client gave no list, and an empty list where it gave one.
func (e Event) suggestions() (all []suggestion) {
	_ = json.Unmarshal(e.Suggestions, &all) // there may be none
	return all
}

// lastingRules returns the rules that would allow the call from now on.
func (e Event) lastingRules() (texts []string) {
	suggestions := e.suggestions()
	var rules []rule
	for _, s := range suggestions {
		rules = append(rules, e.rulesOf(s)...)
	}
	// The list is empty for a line that the client cannot analyse, which an exact rule allows. It is missing where no
	// rule helps, as for a subshell or the user's own ask rule.
	if e.Name == permissionDenied || suggestions != nil && len(suggestions) == 0 && e.ToolName == "Bash" {
		rules = e.exactRules()
	}
	for _, r := range rules {
		if !slices.Contains(texts, r.String()) {
			texts = append(texts, r.String())
		}
	}
	return texts
}

// rulesOf returns the rules that do a suggestion's job. A change of mode has none.
func (e Event) rulesOf(s suggestion) (rules []rule) {
	if s.Type == "addRules" && s.Behavior == "allow" {
		return s.Rules
	}
	if s.Type != "addDirectories" {
		return nil
	}
	for _, dir := range s.Directories {
		// Unless edits are approved by hand, the client asks about the worktree only for files that no rule opens.
		isProtected := e.mode != manualMode && projectDir() != "" && strings.HasPrefix(dir+"/", projectDir()+"/")
		if dir != "/" && !isProtected {
			rules = append(rules, folderRule("Edit", dir))
		}
	}
	return rules
}

// exactRules returns a rule for just this call, if there can be one. In a rule, a star would match any text.
func (e Event) exactRules() []rule {
	switch subject := e.Subject(); e.ToolName {
	case "Bash":
		line := strings.TrimSpace(e.Input().Command)
		isOverruled := e.Unsandboxed() || e.Name == permissionDenied && isJudgedAnyway(line)
		if line != "" && !strings.ContainsAny(line, "*\n") && !isOverruled {
			return []rule{{Tool: "Bash", Content: line}}
		}
	case "WebFetch":
		if address, err := url.Parse(subject); err == nil && address.Hostname() != "" {
			return []rule{{Tool: "WebFetch", Content: "domain:" + address.Hostname()}}
		}
	case "Read":
		if filepath.IsAbs(subject) {
			return []rule{pathRule("Read", subject)}
		}
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		if filepath.IsAbs(subject) {
			return []rule{pathRule("Edit", subject)}
		}
	}
	return nil
}

// isJudgedAnyway reports whether auto mode checks a line even where an exact rule allows it: one with a pipe, a
// redirection or a subshell, or one that starts an interpreter.
func isJudgedAnyway(line string) bool {
	program, _, _ := strings.Cut(line, " ")
	interpreters := []string{"python", "perl", "ruby", "node", "deno", "php", "lua"}
	return strings.ContainsAny(line, "|<>(") || slices.Contains(interpreters, strings.TrimRight(program, "0123456789."))
}

// addRules adds rules to the running client. Any other destination is a file of the user's, or one in the repository.
func addRules(texts []string) PermissionUpdate {
	rules := make([]rule, len(texts))
	for i, text := range texts {
		rules[i] = parseRule(text)
	}
	return PermissionUpdate{Type: "addRules", Behavior: "allow", Rules: &rules, Destination: "session"}
}
