package claude

import (
	"encoding/json"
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

// pathRule allows a tool one file. Two slashes start an absolute path.
func pathRule(tool, path string) rule {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`)
	return rule{Tool: tool, Content: "/" + literal.Replace(path)}
}

// folderRule allows a tool all that is in a folder. A rule for Edit covers every tool that writes, and reading too.
func folderRule(tool, dir string) rule {
	whole := pathRule(tool, strings.TrimSuffix(dir, "/"))
	whole.Content += "/**"
	return whole
}

// suggestedRules returns what the client's own dialog would allow from now on. A change of mode is no rule.
func (e Event) suggestedRules() (rules []rule) {
	var suggestions []struct {
		Type, Behavior string
		Rules          []rule
		Directories    []string
	}
	_ = json.Unmarshal(e.Suggestions, &suggestions) // there may be none
	for _, suggestion := range suggestions {
		switch {
		case suggestion.Type == "addRules" && suggestion.Behavior == "allow":
			rules = append(rules, suggestion.Rules...)
		case suggestion.Type == "addDirectories":
			for _, dir := range suggestion.Directories {
				rules = append(rules, folderRule("Edit", dir))
			}
		}
	}
	return rules
}

// lastingRules returns the rules that would allow the call from now on.
func (e Event) lastingRules() (texts []string) {
	for _, r := range e.suggestedRules() {
		if !slices.Contains(texts, r.String()) {
			texts = append(texts, r.String())
		}
	}
	return texts
}

// allowFromNowOn grants a permission, and adds rules to the running client. Any other destination is a file of the
// user's, or one in the repository.
func allowFromNowOn(texts []string) Decision {
	decision := Allow()
	if len(texts) == 0 {
		return decision
	}
	rules := make([]rule, len(texts))
	for i, text := range texts {
		rules[i] = parseRule(text)
	}
	decision.UpdatedPermissions = []PermissionUpdate{{Type: "addRules", Behavior: "allow", Rules: &rules, Destination: "session"}}
	return decision
}
