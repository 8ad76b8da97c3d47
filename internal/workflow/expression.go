package workflow

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxExpression is Actions' own limit, and bounds the parser's recursion.
const maxExpression = 21000

var (
	tokenPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`'(?:[^']|'')*'|0x[0-9a-fA-F]+|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|[A-Za-z_][\w-]*|[<>=!]=|&&|\|\||\S`)
	})
	placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)\$\{\{((?:'[^']*'|[^'])*?)\}\}|\$\{\{`)
	})
	formatPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{|\}\}|\{\d+\}`) })
)

// contexts gives the value at a path such as matrix.os.
type contexts func(path []string) value

// parser evaluates an expression while it parses it.
type parser struct {
	tokens   []string
	contexts contexts
	err      error

	truthOnly bool // the value matters only as true or false, so either side of && and || can decide it
}

// evaluate returns an expression's value. Its kind is later if it depends on earlier steps.
func evaluate(expression string, c contexts) (value, error) {
	if len(expression) > maxExpression {
		return value{}, fmt.Errorf("an expression is longer than %d characters", maxExpression)
	}
	p := parser{tokens: tokenPattern().FindAllString(expression, -1), contexts: c}
	v := p.logic("||")
	if len(p.tokens) > 0 {
		p.fail(p.tokens[0])
	}
	expression = strings.TrimSpace(expression)
	switch {
	case p.err != nil:
		return value{}, fmt.Errorf("cannot read the expression `%s`: %w", expression, p.err)
	case v.kind == refused:
		return value{}, fmt.Errorf("cannot evaluate `%s` here: %s", expression, v.text)
	}
	return v, nil
}

// expand evaluates each ${{ }} in a text. Those that fail or depend on earlier steps are left as they are.
func expand(template string, c contexts) (v value, err error) {
	v.kind = str
	v.text = placeholderPattern().ReplaceAllStringFunc(template, func(placeholder string) string {
		expression, closed := strings.CutSuffix(placeholder[3:], "}}")
		part, problem := evaluate(expression, c)
		if !closed {
			problem = errors.New("a ${{ has no closing }}")
		} else if part.kind == list || part.kind == object {
			problem = fmt.Errorf("%s is a list or an object, not text", placeholder)
		}
		if err == nil {
			err = problem
		}
		if problem != nil || !part.known() {
			v.kind = later
			return placeholder
		}
		return part.text
	})
	return v, err
}

// condition evaluates an `if`, where ${{ }} is optional.
func condition(source string, c contexts) (value, error) {
	source = strings.TrimSpace(source)
	if !strings.Contains(source, "${{") {
		return evaluate(source, c)
	}
	if placeholderPattern().FindString(source) != source {
		return value{}, fmt.Errorf("`%s` mixes text with ${{ }}, which makes it always true: put all of it inside one ${{ }}", source)
	}
	return evaluate(strings.TrimSuffix(source[3:], "}}"), c)
}

// mayHold reports whether an `if` can be true, whatever the values are that the contexts do not know.
func mayHold(source string, c contexts) bool {
	source = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(source), "${{"), "}}")
	if len(source) > maxExpression {
		return true
	}
	p := parser{tokens: tokenPattern().FindAllString(source, -1), contexts: c, truthOnly: true}
	v := p.logic("||")
	return p.err != nil || len(p.tokens) > 0 || v.truthy()
}

func (p *parser) fail(token string) {
	if p.err == nil && token == "" {
		p.err = errors.New("it ends too soon")
	} else if p.err == nil {
		p.err = fmt.Errorf("unexpected %s", token)
	}
	p.tokens = nil
}

func (p *parser) next() (token string) {
	if len(p.tokens) > 0 {
		token, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return token
}

// take returns the next token if it is among the choices, and else "".
func (p *parser) take(choices ...string) string {
	if len(p.tokens) > 0 && slices.Contains(choices, p.tokens[0]) {
		return p.next()
	}
	return ""
}

func (p *parser) expect(want string) {
	if token := p.next(); token != want {
		p.fail(token)
	}
}

// logic parses a chain of || or of &&. It short-circuits, so the right side may then be a value that only CI knows.
func (p *parser) logic(operator string) value {
	operand := func() value {
		if operator == "||" {
			return p.logic("&&")
		}
		return p.comparison(func() value { return p.comparison(p.unary, "<", "<=", ">", ">=") }, "==", "!=")
	}
	left := operand()
	for p.take(operator) != "" {
		right := operand()
		if p.truthOnly && !left.known() && right.known() && right.truthy() == (operator == "||") {
			left = right
		} else if !left.known() {
			left, _ = firstUnknown(left, right)
		} else if left.truthy() == (operator == "&&") {
			left = right
		}
	}
	return left
}

func (p *parser) comparison(operand func() value, operators ...string) value {
	left := operand()
	for operator := p.take(operators...); operator != ""; operator = p.take(operators...) {
		right := operand()
		if unknown, found := firstUnknown(left, right); found {
			left = unknown
		} else {
			left = boolValue(compare(left, operator, right))
		}
	}
	return left
}

func (p *parser) unary() value {
	if p.take("!") == "" {
		return p.primary()
	}
	v := p.unary()
	if !v.known() {
		return v
	}
	return boolValue(!v.truthy())
}

func (p *parser) primary() (v value) {
	token := p.next()
	n, isNumber := parseNumber(token)
	isContext := false
	switch {
	case token == "(":
		v = p.logic("||")
		p.expect(")")
	case len(token) > 1 && token[0] == '\'':
		return textValue(strings.ReplaceAll(token[1:len(token)-1], "''", "'"))
	case isNumber:
		return numberValue(n)
	case token == "true", token == "false":
		return boolValue(token == "true")
	case token == "null":
		return value{}
	case !isName(token):
		p.fail(token)
	case p.take("(") != "":
		v = call(token, p.arguments())
	default:
		isContext = true
	}
	keys := p.keys()
	if unknown, found := firstUnknown(append([]value{v}, keys...)...); found {
		return unknown
	}
	if isContext {
		path := []string{token}
		for _, key := range keys {
			path = append(path, key.text)
		}
		return p.contexts(path)
	}
	for _, key := range keys {
		v = v.at(key)
	}
	return v
}

func isName(token string) bool {
	return token != "" && (token[0] == '_' || token[0]|0x20 >= 'a' && token[0]|0x20 <= 'z')
}

func (p *parser) arguments() (arguments []value) {
	if p.take(")") != "" {
		return nil
	}
	for more := true; more; more = p.take(",") != "" {
		arguments = append(arguments, p.logic("||"))
	}
	p.expect(")")
	return arguments
}

// keys reads what follows a value: .name and [expression].
func (p *parser) keys() (keys []value) {
	for opener := p.take(".", "["); opener != ""; opener = p.take(".", "[") {
		switch {
		case p.take("*") != "":
			keys = append(keys, refuse("the gate has no * filter"))
		case opener == "[":
			keys = append(keys, p.logic("||"))
		default:
			name := p.next()
			if !isName(name) {
				p.fail(name)
			}
			keys = append(keys, textValue(name))
		}
		if opener == "[" {
			p.expect("]")
		}
	}
	return keys
}

func refuse(format string, args ...any) value {
	return value{kind: refused, text: fmt.Sprintf(format, args...)}
}

// call applies a function. The gate stops at its first failure, so success() is always true.
func call(name string, args []value) value {
	if unknown, found := firstUnknown(args...); found {
		return unknown
	}
	lower := func(i int) string { return strings.ToLower(args[i].text) }
	switch signature := strings.ToLower(name) + "/" + strconv.Itoa(len(args)); {
	case signature == "success/0", signature == "always/0":
		return boolValue(true)
	case signature == "failure/0", signature == "cancelled/0":
		return boolValue(false)
	case signature == "contains/2" && args[0].kind == list:
		return boolValue(slices.ContainsFunc(args[0].items, func(item value) bool { return compare(item, "==", args[1]) }))
	case signature == "contains/2":
		return boolValue(strings.Contains(lower(0), lower(1)))
	case signature == "startswith/2":
		return boolValue(strings.HasPrefix(lower(0), lower(1)))
	case signature == "endswith/2":
		return boolValue(strings.HasSuffix(lower(0), lower(1)))
	case signature == "join/1", signature == "join/2":
		return join(args[0], append(args, textValue(","))[1].text)
	case signature == "fromjson/1":
		var v value
		if err := parseYAML(args[0].text, &v); err != nil || args[0].text == "" {
			return refuse("%q is not JSON", args[0].text)
		}
		return v
	case strings.EqualFold(name, "format") && len(args) > 0:
		return format(args[0].text, args[1:])
	}
	return refuse("the gate has no function %s for these arguments", name)
}

func join(v value, separator string) value {
	if v.kind != list {
		return textValue(v.text)
	}
	var parts []string
	for _, item := range v.items {
		parts = append(parts, item.text)
	}
	return textValue(strings.Join(parts, separator))
}

func format(pattern string, args []value) (v value) {
	formatted := formatPattern().ReplaceAllStringFunc(pattern, func(field string) string {
		if field == "{{" || field == "}}" {
			return field[:1]
		}
		if i, err := strconv.Atoi(field[1 : len(field)-1]); err == nil && i < len(args) {
			return args[i].text
		}
		v = refuse("format has no argument for %s", field)
		return ""
	})
	if v.kind == refused {
		return v
	}
	return textValue(formatted)
}
