package invoked

import "testing"

func TestTheCommandIsTheOneThatWasTyped(t *testing.T) {
	type env = map[string]string
	const path = "/cache/slotkit"
	for title, c := range map[string]struct {
		program        string
		env            env
		name, operator string
	}{
		"the binary":                    {"slotkit", nil, Binary, Binary},
		"the binary, by its path":       {path, nil, Binary, Binary},
		"the launcher":                  {path, env{Env: "mage"}, Mage, Mage},
		"the launcher, as a Go tool":    {path, env{Env: "go tool mage"}, GoToolMage, GoToolMage},
		"an earlier launcher":           {path, env{"MAGEFILE_GOCMD": "go", "MAGEFILE_VERBOSE": "0"}, Mage, Mage},
		"a user's own setting for Mage": {path, env{"MAGEFILE_VERBOSE": "1"}, Binary, Binary},
		"an unknown value":              {path, env{Env: "make %s"}, Binary, Binary},
		"a shell that inherited it":     {"slotkit", env{Env: "mage"}, Binary, Binary},
		"a child of the binary":         {path, env{Env: "slotkit", "MAGEFILE_GOCMD": "go", "MAGEFILE_VERBOSE": "0"}, Binary, Binary},
		"a hook of the binary's slot":   {path, env{Env: "slotkit", "SLOTKIT_SLOT": "1"}, Binary, Binary},
		"a hook of a Go tool's slot":    {path, env{Env: "go tool mage", "SLOTKIT_SLOT": "1"}, Mage, GoToolMage},
		"a session's link named mage":   {"mage", env{Env: "slotkit", "SLOTKIT_SLOT": "1"}, Mage, Binary},
		"a session that avoids Mage":    {"slotkit", env{Env: "mage", "SLOTKIT_SLOT": "1"}, Binary, Mage},
	} {
		p := process{c.program, func(name string) string { return c.env[name] }}
		if p.name() != c.name || p.operator() != c.operator {
			t.Errorf("%s: got %q and %q for the operator, want %q and %q", title, p.name(), p.operator(), c.name, c.operator)
		}
	}
}
