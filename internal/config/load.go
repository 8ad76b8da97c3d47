package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

// Load reads the config of the checkout at root. Without a file it returns the defaults.
func Load(root string) (Config, error) {
	path := filepath.Join(root, File)
	source, err := text.ReadFile(path, MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	} else if err != nil {
		return Config{}, err
	}
	return parse(path, source)
}

// Exists reports whether the checkout at root has a config file.
func Exists(root string) bool {
	_, err := os.Stat(filepath.Join(root, File))
	return err == nil
}

// Parse reads a config from the bytes of a file. name is used in errors.
func Parse(name string, raw []byte) (Config, error) {
	source, err := text.Read(bytes.NewReader(raw), name, MaxSize)
	if err != nil {
		return Config{}, err
	}
	return parse(name, source)
}

func parse(name, source string) (Config, error) {
	c := Default()
	err := toml.NewDecoder(strings.NewReader(source)).DisallowUnknownFields().Decode(&c)
	if err != nil { // the decoder may have stopped before the version, which is the better diagnosis
		var head struct{ Version int }
		_ = toml.Unmarshal([]byte(source), &head)
		c.Version = head.Version
	}
	if c.Version > Version {
		return Config{}, exit.Usagef("%w", state.CheckVersion(name, c.Version, Version))
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		key := strings.Join(unknown.Errors[0].Key(), ".")
		line, _ := unknown.Errors[0].Position()
		return Config{}, exit.Usagef("%s:%d: unknown key %q%s: correct or remove it", name, line, key, suggestKey(key))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return Config{}, exit.Usagef("%s:%d: %s", name, line, explain(source, bad))
	}
	if err != nil { // a bare number for a length of time comes without a position
		for _, p := range locationsIn(source) {
			if !p.quoted && shapeOf(p.key) == aDuration {
				return Config{}, exit.Usagef("%s:%d: %s must be %s", name, p.line, p.key, aDuration)
			}
		}
		return Config{}, exit.Usagef("%s: %w", name, err)
	}
	for _, check := range []func() (key, problem string){c.check, c.Agent.checkCommands} {
		if key, problem := check(); problem != "" {
			return Config{}, exit.Usagef("%s%s: %s %s", name, lineOf(source, key, 0), key, problem)
		}
	}
	if nth, problem := c.Gate.checkSteps(); problem != "" {
		return Config{}, exit.Usagef("%s%s: gate.step %s", name, lineOf(source, "gate.step", nth), problem)
	}
	return c, nil
}

// explain describes a decoding error by naming the key and the form that its value must have.
func explain(source string, bad *toml.DecodeError) string {
	message := strings.TrimPrefix(bad.Error(), "toml: ")
	line, column := bad.Position()
	if r, _ := utf8.DecodeRuneInString(textFrom(source, line, column)); r > unicode.MaxASCII && unicode.IsSpace(r) {
		return fmt.Sprintf("column %d holds %U, which only looks like a space: type a plain one", column, r)
	}
	key, value := settingOn(source, line)
	wrongType := strings.HasPrefix(message, "cannot decode") || strings.HasPrefix(message, "cannot store")
	if wrongType {
		key = strings.Join(bad.Key(), ".")
	}
	// A value with no opening quote or bracket is wrong as a whole. Otherwise the parser's message is more precise.
	bare := strings.IndexAny(value, `"'[{`) != 0 && !strings.Contains(message, "already")
	if shape := shapeOf(key); shape != "" && (wrongType || bare || strings.HasSuffix(message, aDuration)) {
		return fmt.Sprintf("%s must be %s", key, shape)
	}
	return message
}

// shapeOf says how a key's value is written, or returns "" for an unknown key.
func shapeOf(name string) string {
	for _, key := range Keys() {
		if key.Name == name {
			return key.shape()
		}
		if key.Value.Kind() == reflect.Map && strings.HasPrefix(name, key.Name+".") {
			return Key{Value: reflect.Zero(key.Value.Type().Elem())}.shape()
		}
	}
	return ""
}

func suggestKey(typed string) string {
	var names []string
	leaf := func(name string) string { return name[strings.LastIndex(name, ".")+1:] }
	for _, key := range Keys() {
		names = append(names, key.Name)
	}
	for _, name := range names {
		if leaf(name) == leaf(typed) { // the right key in the wrong table
			return text.DidYouMean(name, names)
		}
	}
	return text.DidYouMean(typed, names)
}

// Key is one key or table of the config.
type Key struct {
	Name  string // dotted
	Tag   reflect.StructTag
	Value reflect.Value // zero for the keys of a [[table]]
}

// Keys lists every key and table, with its default.
func Keys() []Key { return keysOf("", reflect.ValueOf(Default())) }

func keysOf(prefix string, table reflect.Value) (keys []Key) {
	for field, value := range table.Fields() {
		key := Key{prefix + field.Tag.Get("toml"), field.Tag, value}
		keys = append(keys, key)
		switch t := field.Type; {
		case t == reflect.TypeFor[Duration]():
		case t.Kind() == reflect.Struct:
			keys = append(keys, keysOf(key.Name+".", value)...)
		case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct:
			keys = append(keys, keysOf(key.Name+".", reflect.Zero(t.Elem()))...)
		}
	}
	return keys
}

func (k Key) shape() string {
	switch k.Value.Interface().(type) {
	case string:
		return "a string in quotes"
	case bool:
		return "true or false"
	case int:
		return "a whole number"
	case float64:
		return "a number"
	case Duration:
		return aDuration
	case []string:
		return `a list of strings, like ["a", "b"]`
	case []Step:
		return "written as [[" + k.Name + "]] tables"
	}
	return "a table, written as [" + k.Name + "]"
}
