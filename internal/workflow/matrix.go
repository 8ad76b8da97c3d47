package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxCombinations is Actions' own limit on a matrix. The product may be larger before exclude is applied.
const maxCombinations = 256

// combination is one job of a matrix.
type combination map[string]value

func (c combination) matches(part map[string]value) bool {
	return value{fields: c}.matches(value{fields: part})
}

// combinations expands a matrix by Actions' rules and keeps those that agree with chosen. A value that comes from an
// expression is unknown here, so chosen must supply it.
func combinations(matrix value, chosen map[string]string) ([]combination, error) {
	axes := maps.Clone(matrix.fields)
	include, exclude := axes["include"], axes["exclude"]
	delete(axes, "include")
	delete(axes, "exclude")
	all := []combination{{}}
	for _, name := range slices.Sorted(maps.Keys(axes)) {
		items := axes[name].items
		if pick, picked := chosen[name]; axes[name].kind != list && picked {
			items = []value{scalar(pick)}
		} else if axes[name].kind != list {
			items = []value{refuse("CI computes matrix.%s: give its value under [gate.matrix]", name)}
		}
		if len(all)*len(items) > maxCombinations*maxCombinations/4 {
			return nil, fmt.Errorf("the matrix is far over Actions' limit of %d combinations", maxCombinations)
		}
		var product []combination
		for _, c := range all {
			for _, item := range items {
				longer := maps.Clone(c)
				longer[name] = item
				product = append(product, longer)
			}
		}
		all = product
	}
	all = slices.DeleteFunc(all, func(c combination) bool {
		return slices.ContainsFunc(exclude.items, func(entry value) bool { return c.matches(entry.fields) })
	})
	if matrix.kind == str || include.kind == str {
		given := combination{openMatrix: boolValue(true)}
		for name, pick := range chosen {
			given[name] = scalar(pick)
		}
		return []combination{given}, nil
	}
	if len(axes) == 0 && len(include.items) > 0 {
		all = nil
	}
	return choose(withIncludes(all, axes, include.items), chosen)
}

// openMatrix is the key that marks a combination whose other keys only CI knows. It is not a valid name after a dot, so
// it cannot clash with a real key.
const openMatrix = "*"

func scalar(s string) value {
	if s == "true" || s == "false" {
		return boolValue(s == "true")
	}
	return textValue(s)
}

// withIncludes adds each entry to the combinations whose axis values it does not change. If there are none, the entry
// becomes a new combination.
func withIncludes(all []combination, axes map[string]value, entries []value) []combination {
	original := len(all)
	for _, entry := range entries {
		onAxes := maps.Clone(entry.fields)
		maps.DeleteFunc(onAxes, func(name string, _ value) bool { return axes[name].kind == null })
		added := false
		for _, c := range all[:original] {
			if c.matches(onAxes) {
				maps.Copy(c, entry.fields)
				added = true
			}
		}
		if !added {
			all = append(all, entry.fields)
		}
	}
	return all
}

// choose keeps the combinations with the chosen values. A key such as "target.os" names a field of an object.
func choose(all []combination, chosen map[string]string) ([]combination, error) {
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		path := strings.Split(name, ".")
		offered := choices(all, path)
		all = slices.DeleteFunc(all, func(c combination) bool { return c.at(path).text != chosen[name] })
		if len(all) == 0 {
			return nil, fmt.Errorf("gate.matrix sets %s = %q, which no combination of the job has (it offers: %s)",
				name, chosen[name], cmp.Or(strings.Join(offered, ", "), "none"))
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("the matrix has no combination")
	}
	return all, nil
}

func (c combination) at(path []string) value {
	v, found := lookUp(c, path[0])
	if !found && c[openMatrix].truthy() {
		name := strings.Join(path, ".")
		if v, found = lookUp(c, name); !found {
			return refuse("CI computes the matrix: give %q under [gate.matrix]", name)
		}
		return v
	}
	for _, key := range path[1:] {
		if n, isIndex := parseNumber(key); isIndex && v.kind == list {
			v = v.at(numberValue(n))
		} else if v.known() {
			v = v.at(textValue(key))
		}
	}
	return v
}

// choices lists the distinct values at a path.
func choices(all []combination, path []string) (offered []string) {
	for _, c := range all {
		if text := c.at(path).text; text != "" && !slices.Contains(offered, text) {
			offered = append(offered, text)
		}
	}
	return offered
}

// systemOf returns the operating system that runs-on asks for, spelled as in runner.os, or "" if no label names one.
func systemOf(c combination, runsOn value) string {
	labels := strings.ToLower(labelsOf(c, runsOn))
	for _, known := range [][2]string{{"ubuntu", "Linux"}, {"linux", "Linux"}, {"macos", "macOS"}, {"windows", "Windows"}} {
		if strings.Contains(labels, known[0]) {
			return known[1]
		}
	}
	return ""
}

// labelsOf returns the labels in runs-on as one text. An expression that cannot be evaluated stays as it is.
func labelsOf(c combination, runsOn value) string {
	if labels, grouped := runsOn.fields["labels"]; grouped {
		runsOn = labels
	}
	s := &scope{matrix: c}
	if whole, err := condition(runsOn.text, s.at); err == nil && whole.kind == list {
		runsOn = whole
	}
	labels, _ := expand(join(runsOn, " ").text, s.at)
	return labels.text
}

// forSystem keeps the combinations that CI runs on the host's operating system or, failing that, on any but Windows.
func forSystem(host string, all []combination, runsOn value) []combination {
	for _, unfit := range []func(system string) bool{
		func(system string) bool { return system != host },
		func(system string) bool { return system == "Windows" },
	} {
		if fit := slices.DeleteFunc(slices.Clone(all), func(c combination) bool { return unfit(systemOf(c, runsOn)) }); len(fit) > 0 {
			return fit
		}
	}
	return all
}
