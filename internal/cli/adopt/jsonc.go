package adopt

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/slotkit/slotkit/internal/exit"
)

// document is a file of VS Code's, which is JSON with comments. What is not changed keeps its every byte.
type document struct {
	hujson.Value
	top    *hujson.Object
	indent string // one level
}

func parseDocument(path, content string) (*document, error) {
	value, err := hujson.Parse([]byte(strings.TrimSuffix(content, "\n") + "\n"))
	if err != nil {
		// A file that is empty, or holds only comments, parses once it has an object.
		blank, blankErr := hujson.Parse([]byte(strings.TrimLeft(strings.TrimSpace(content)+"\n{}\n", "\n")))
		if blankErr == nil {
			value, err = blank, nil
		}
	}
	if err != nil {
		return nil, exit.Usagef("%s: %s: fix the file and run init again", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	d := &document{Value: value, indent: "  "}
	var ok bool
	if d.top, ok = value.Value.(*hujson.Object); !ok {
		return nil, exit.Usagef("%s must hold one JSON object, in { }: fix the file and run init again", path)
	}
	if len(d.top.Members) > 0 {
		before := d.top.Members[0].Name.BeforeExtra
		if i := bytes.LastIndexByte(before, '\n'); i >= 0 && len(bytes.Trim(before[i+1:], " \t")) == 0 {
			d.indent = string(before[i+1:])
		}
	}
	return d, nil
}

// member returns the value of a top-level key, which is added with the given value if it is missing.
func (d *document) member(key string, missing hujson.ValueTrimmed) *hujson.Value {
	if d.Find("/"+key) == nil {
		name := hujson.Value{BeforeExtra: d.openLine(&d.top.AfterExtra, 1), Value: hujson.String(key)}
		d.top.Members = append(d.top.Members, hujson.ObjectMember{Name: name, Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: missing}})
	}
	return d.Find("/" + key)
}

// openLine makes room for a last entry of an object or array. Comments before the closing bracket stay above the entry.
func (d *document) openLine(closing *hujson.Extra, depth int) hujson.Extra {
	comments := strings.TrimRight(string(*closing), " \t\n")
	*closing = hujson.Extra("\n" + strings.Repeat(d.indent, depth-1))
	return hujson.Extra(comments + "\n" + strings.Repeat(d.indent, depth))
}

// reindent returns a value from a file that is indented by two spaces, indented as this document is.
func (d *document) reindent(value hujson.Value) hujson.ValueTrimmed {
	var lines strings.Builder
	for line := range strings.Lines(hujson.Value{Value: value.Value}.String()) {
		rest := strings.TrimLeft(line, " ")
		lines.WriteString(strings.Repeat(d.indent, (len(line)-len(rest))/2) + rest)
	}
	indented, _ := hujson.Parse([]byte(lines.String())) // only white space has changed
	return indented.Value
}

// stringOf returns a string's or a number's text, and "" for anything else.
func stringOf(value *hujson.Value) string {
	if value == nil {
		return ""
	}
	literal, _ := value.Value.(hujson.Literal)
	return literal.String()
}

// removeElement deletes an element of an array. The comments before it stay.
func removeElement(list *hujson.Array, i int) {
	following := &list.AfterExtra
	if i+1 < len(list.Elements) {
		following = &list.Elements[i+1].BeforeExtra
	}
	moveComments(following, list.Elements[i].BeforeExtra, list.Elements[i].AfterExtra)
	list.Elements = slices.Delete(list.Elements, i, i+1)
}

// removeMember deletes a member of an object. The comments before it stay.
func removeMember(object *hujson.Object, i int) {
	following := &object.AfterExtra
	if i+1 < len(object.Members) {
		following = &object.Members[i+1].Name.BeforeExtra
	}
	moveComments(following, object.Members[i].Name.BeforeExtra, object.Members[i].Value.AfterExtra)
	object.Members = slices.Delete(object.Members, i, i+1)
}

func moveComments(to *hujson.Extra, from ...hujson.Extra) {
	comments := bytes.TrimRight(slices.Concat(from...), " \t\n")
	if len(comments) > 0 && !bytes.HasPrefix(*to, []byte("\n")) { // a line comment would swallow what follows
		comments = append(comments, '\n')
	}
	*to = append(comments, *to...)
}
