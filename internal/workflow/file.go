package workflow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type settingsYAML struct {
	Env      value
	Defaults struct {
		Run struct {
			Shell string
			Dir   string `yaml:"working-directory"`
		}
	}
}

type fileYAML struct {
	Settings settingsYAML `yaml:",inline"`
	On       value
	Jobs     map[string]yaml.Node
}

type jobYAML struct {
	Settings            settingsYAML `yaml:",inline"`
	Uses                string
	Name, If, With      value
	Environment         value
	Tolerant            value `yaml:"continue-on-error"`
	RunsOn              value `yaml:"runs-on"`
	Container, Services value
	Strategy            struct{ Matrix value }
	Steps               []stepYAML
}

type stepYAML struct {
	ID, Name, If, Run, Uses, Shell string
	Dir                            string `yaml:"working-directory"`
	Timeout                        string `yaml:"timeout-minutes"`
	Tolerant                       string `yaml:"continue-on-error"`
	Env, With                      value
	Other                          map[string]yaml.Node `yaml:",inline"`

	hasRun bool // even an empty one
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *stepYAML) UnmarshalYAML(node *yaml.Node) error {
	type fields stepYAML
	if err := node.Decode((*fields)(s)); err != nil {
		return err
	}
	var keys map[string]yaml.Node
	err := node.Decode(&keys)
	_, s.hasRun = keys["run"]
	return err
}

type actionYAML struct {
	Inputs, Outputs value
	Runs            struct {
		Using string
		Steps []stepYAML
	}
}

func parseWorkflow(source string) (file fileYAML, err error) {
	if err := parseYAML(source, &file); err != nil {
		return file, fmt.Errorf("%w%s", yamlError(err), pasteHint(source))
	}
	return file, nil
}

// hasEvent reports whether the workflow's `on`, in any of its three forms, has an event.
func (f fileYAML) hasEvent(event string) bool {
	_, isKey := f.On.fields[event]
	return isKey || f.On.text == event || slices.ContainsFunc(f.On.items, func(item value) bool { return item.text == event })
}

// yamlError leaves out the Go types that the library names.
func yamlError(err error) error {
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		message, _, _ := strings.Cut(wrong.Errors[0], " into ")
		return errors.New(strings.Replace(message, "cannot unmarshal !!", "a workflow cannot have here the ", 1))
	}
	return fmt.Errorf("it is not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
}

// pasteHint finds what copying from a web page or a chat leaves in a file, which the library's errors do not explain.
func pasteHint(source string) string {
	for i, line := range strings.Split(source, "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; line %d is a Markdown fence: delete it", i+1)
		case strings.HasPrefix(line, "\t"):
			return fmt.Sprintf("; line %d starts with a tab: indent with spaces", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("; line %d holds U+00A0, which only looks like a space", i+1)
		}
	}
	return ""
}
