package operator

import (
	"slices"
	"strconv"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
)

// Rule is a permission rule that the operator has given the clone's sessions.
type Rule struct {
	Rule  string    `json:"rule"` // in the syntax of agent.allow
	Since time.Time `json:"since"`
}

// grants is the rules, and the calls that they were given for.
type grants struct {
	Rules []Rule
	Calls map[string][]string // the rules of each
}

func grantsFile(clone state.Dir) state.File[grants] {
	return state.File[grants]{Path: clone.Path("rules.json"), Version: 1}
}

func (g grants) has(rules []string) bool {
	return len(rules) > 0 && !slices.ContainsFunc(rules, func(rule string) bool { return g.index(rule) < 0 })
}

func (g grants) index(rule string) int {
	return slices.IndexFunc(g.Rules, func(r Rule) bool { return r.Rule == rule })
}

// Rules returns the rules, oldest first.
func Rules(clone state.Dir) ([]Rule, error) {
	g, err := grantsFile(clone).Read()
	return g.Rules, err
}

// Texts returns rules as agent.allow has them.
func Texts(rules []Rule) (texts []string) {
	for _, rule := range rules {
		texts = append(texts, rule.Rule)
	}
	return texts
}

// Grant keeps the rules that allow a call, and forgets the denials that they settle.
func Grant(clone state.Dir, call string, rules []string) error {
	var now grants
	err := grantsFile(clone).Update(func(g *grants) error {
		for _, rule := range rules {
			if g.index(rule) < 0 {
				g.Rules = append(g.Rules, Rule{Rule: rule, Since: time.Now().UTC()})
			}
		}
		if g.Calls == nil {
			g.Calls = map[string][]string{}
		}
		g.Calls[call] = rules
		now = *g
		return nil
	})
	if err != nil {
		return err
	}
	return denialsFile(clone).Update(func(all *[]Denial) error {
		*all = slices.DeleteFunc(*all, func(d Denial) bool { return now.has(d.Rules) })
		return nil
	})
}

// Granted returns the rules that were given for this very call, if it still has them all. A session that was launched
// before that has not heard of them. Only the client can say what else a rule matches.
func Granted(clone state.Dir, call string) []string {
	g, _ := grantsFile(clone).Read() // the next launch reports the error
	if rules := g.Calls[call]; g.has(rules) {
		return rules
	}
	return nil
}

// RemoveRule removes the rule with this text or number, counting from 1, and returns it.
func RemoveRule(clone state.Dir, name string) (removed string, err error) {
	err = grantsFile(clone).Update(func(g *grants) error {
		i := g.index(name)
		if n, err := strconv.Atoi(name); err == nil {
			i = n - 1
		}
		if i < 0 || i >= len(g.Rules) {
			return exit.Usagef("this clone has no rule %q: `%s asks --rules` lists them", name, invoked.Name())
		}
		removed = g.Rules[i].Rule
		g.Rules = slices.Delete(g.Rules, i, i+1)
		for call, rules := range g.Calls {
			if !g.has(rules) {
				delete(g.Calls, call)
			}
		}
		return nil
	})
	return removed, err
}
