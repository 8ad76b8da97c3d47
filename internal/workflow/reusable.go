package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

// A combination of a called job also has its workflow's inputs, and its callers' combinations. No name in an expression
// can have these prefixes.
const (
	inputKey  = "inputs:" // alone, it marks a combination whose inputs are known
	callerKey = "caller:"
)

// jobChain is a job with steps, after the jobs that call its workflow.
type jobChain []link

type link struct {
	id   string
	file fileYAML
	job  jobYAML
}

func (c jobChain) last() link { return c[len(c)-1] }

// id is the chain as gate.job names it.
func (c jobChain) id() string {
	var ids []string
	for _, l := range c {
		ids = append(ids, l.id)
	}
	return strings.Join(ids, "/")
}

// findJob follows a gate.job such as "test/unit" through the workflows that its jobs call. An id may be left out where
// a workflow has only one job.
func findJob(files Files, source, wanted string) (chain jobChain, err error) {
	for {
		var next link
		id, rest, _ := strings.Cut(wanted, "/")
		if next, err = chain.pick(source, id); err != nil {
			break
		}
		chain, wanted = append(chain, next), rest
		switch {
		case next.job.Uses == "" && rest != "":
			return nil, fmt.Errorf("job %s calls no workflow: set gate.job to %[1]q", chain.id())
		case next.job.Uses == "":
			return chain, nil
		}
		if source, err = chain.called(files); err != nil {
			return nil, fmt.Errorf("job %s: %w", chain.id(), err)
		}
	}
	if len(chain) > 0 {
		return nil, fmt.Errorf("job %s calls %s: %w", chain.id(), chain.last().job.Uses, err)
	}
	return nil, err
}

// pick returns a job of the workflow that the chain calls, or of the first workflow if the chain is empty.
func (c jobChain) pick(source, id string) (link, error) {
	file, err := parseWorkflow(source)
	if err != nil {
		return link{}, err
	}
	ids := slices.Sorted(maps.Keys(file.Jobs))
	if id == "" && len(ids) == 1 {
		id = ids[0]
	}
	var offered []string
	for _, id := range ids {
		offered = append(offered, append(slices.Clone(c), link{id: id}).id())
	}
	node, found := file.Jobs[id]
	switch {
	case len(ids) == 0:
		return link{}, errors.New("it has no jobs: point gate.workflow at an Actions workflow")
	case !found && id == "":
		return link{}, fmt.Errorf("it has several jobs: set gate.job to one of %s", strings.Join(offered, ", "))
	case !found:
		return link{}, fmt.Errorf("it has no job %q%s: set gate.job to one of %s", id, text.DidYouMean(id, ids), strings.Join(offered, ", "))
	}
	picked := link{id: id, file: file}
	if err := node.Decode(&picked.job); err != nil {
		return link{}, yamlError(err)
	}
	return picked, nil
}

// called returns the workflow that the last job calls.
func (c jobChain) called(files Files) (string, error) {
	target := c.last().job.Uses
	file, isLocal := strings.CutPrefix(target, "./")
	switch {
	case !isLocal:
		return "", fmt.Errorf("it calls %s, whose steps are not in this repository: write them as [[gate.step]] in place of gate.workflow", target)
	case files == nil:
		return "", fmt.Errorf("it calls another workflow: set gate.workflow to %q", file)
	case slices.ContainsFunc(c[:len(c)-1], func(l link) bool { return l.job.Uses == target }):
		return "", fmt.Errorf("%s calls itself", file)
	case len(c) >= maxDepth:
		return "", fmt.Errorf("its workflows are nested more than %d deep", maxDepth)
	}
	source, err := files(path.Clean(file))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("it calls %s, but the repository has no such file", file)
	}
	return source, err
}

// combinations expands the matrix of each job in the chain, and keeps what agrees with chosen.
func (c jobChain) combinations(chosen map[string]string) ([]combination, error) {
	all := []combination{{}}
	if first := c[0].file; first.hasEvent("push") || first.hasEvent("pull_request") {
		all[0][inputKey] = value{} // these events have no inputs, so each is null
	}
	for i, l := range c {
		var longer []combination
		var firstErr error
		for _, handed := range all {
			matrix := l.job.Strategy.Matrix
			if i > 0 {
				matrix = evaluated(matrix, &scope{matrix: handed})
			}
			own, err := combinations(matrix, c.chosenFor(i, chosen))
			firstErr = cmp.Or(firstErr, err)
			for _, one := range own {
				whole := maps.Clone(handed)
				maps.Copy(whole, one)
				if i < len(c)-1 {
					whole = c.handOn(i, whole)
				}
				longer = append(longer, whole)
			}
			if len(longer) > maxCombinations*maxCombinations/4 {
				return nil, fmt.Errorf("the matrices together are far over Actions' limit of %d combinations", maxCombinations)
			}
		}
		if all = longer; len(all) == 0 {
			return nil, firstErr
		}
	}
	return all, nil
}

// evaluated replaces the expressions in a called job's matrix that its inputs decide.
func evaluated(v value, s *scope) value {
	switch v.kind {
	case list:
		v.items = slices.Clone(v.items)
		for i, item := range v.items {
			v.items[i] = evaluated(item, s)
		}
	case object:
		v.fields = maps.Clone(v.fields)
		for name, field := range v.fields {
			v.fields[name] = evaluated(field, s)
		}
	default:
		if result, err := typed(v, s); err == nil && result.known() {
			return result
		}
	}
	return v
}

// typed evaluates a value of the file. One that is a single expression has the type of its result.
func typed(v value, s *scope) (value, error) {
	source := strings.TrimSpace(v.text)
	switch {
	case v.kind != str:
		return v, nil
	case source != "" && placeholderPattern().FindString(source) == source:
		return condition(source, s.at)
	}
	return expand(v.text, s.at)
}

// handOn turns a combination of the calling job i into what its workflow starts from.
func (c jobChain) handOn(i int, caller combination) combination {
	handed := combination{inputKey: value{}}
	for key, v := range caller {
		if strings.HasPrefix(key, callerKey) {
			handed[key] = v
		} else if !strings.HasPrefix(key, inputKey) && key != openMatrix {
			handed[callerKey+c.settingName(i, key)] = v
		}
	}
	for name, declared := range c[i+1].file.On.fields["workflow_call"].fields["inputs"].fields {
		given, isGiven := lookUp(c[i].job.With.fields, name)
		if !isGiven {
			given = declared.fields["default"]
		}
		v, err := typed(given, &scope{matrix: caller})
		switch kind := declared.fields["type"].text; {
		case err != nil:
			v = refuse("its input %s: %v", name, err)
		case !v.known():
			v = refuse("only CI knows the input %s", name)
		case kind == "boolean":
			v = boolValue(v.truthy() && v.text != "false")
		case kind == "number":
			v = numberValue(v.asNumber())
		default:
			v = textValue(v.text)
		}
		handed[inputKey+strings.ToLower(name)] = v
	}
	return handed
}

// owner returns the job whose matrix a key of gate.matrix means: the one that it names, as in "test/os", or else the
// innermost that has the key, or else the innermost whose matrix is computed.
func (c jobChain) owner(setting string) (index int, key string) {
	if id, key, named := strings.Cut(setting, "/"); named && len(c) > 1 {
		if i := slices.IndexFunc(c, func(l link) bool { return l.id == id }); i >= 0 {
			return i, key
		}
	}
	axis, _, _ := strings.Cut(setting, ".")
	has := func(v value) bool {
		_, found := lookUp(v.fields, axis)
		return found
	}
	for _, owns := range []func(matrix value) bool{
		func(matrix value) bool {
			return has(matrix) || slices.ContainsFunc(matrix.fields["include"].items, has)
		},
		func(matrix value) bool { return matrix.kind == str || matrix.fields["include"].kind == str },
	} {
		for i, l := range slices.Backward(c) {
			if owns(l.job.Strategy.Matrix) {
				return i, setting
			}
		}
	}
	return len(c) - 1, setting
}

func (c jobChain) chosenFor(index int, chosen map[string]string) map[string]string {
	own := map[string]string{}
	for setting, pick := range chosen {
		if i, key := c.owner(setting); i == index {
			own[key] = pick
		}
	}
	return own
}

// settingName is the name under gate.matrix of a key in the matrix of job i.
func (c jobChain) settingName(i int, key string) string {
	if owner, _ := c.owner(key); owner != i {
		return c[i].id + "/" + key
	}
	return key
}

// settingsOf returns the lines of gate.matrix that choose a combination.
func (c jobChain) settingsOf(chosen combination) map[string]string {
	settings := map[string]string{}
	var flatten func(name string, v value)
	flatten = func(name string, v value) {
		for field, inner := range v.fields {
			flatten(name+"."+field, inner)
		}
		for i, item := range v.items {
			flatten(name+"."+strconv.Itoa(i), item)
		}
		if v.kind <= str {
			settings[name] = v.text
		}
	}
	for key, v := range chosen {
		if name, isCallers := strings.CutPrefix(key, callerKey); isCallers {
			flatten(name, v)
		} else if !strings.HasPrefix(key, inputKey) && key != openMatrix {
			flatten(c.settingName(len(c)-1, key), v)
		}
	}
	return settings
}
