package config_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

var update = flag.Bool("update", false, "write the schema and the docs' tables from the code")

const schemaFile = "slotkit.schema.json"

func inStep(t *testing.T, path, want string) {
	t.Helper()
	source := testrig.New(t).At(testrig.Source())
	if *update {
		source.Write(path, want)
	}
	if source.Read(path) != want {
		t.Errorf("%s is behind the code: run `go test ./internal/config -update`", path)
	}
}

type schema struct {
	Draft       string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	MinItems    *int               `json:"minItems,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Others      json.RawMessage    `json:"additionalProperties,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
}

func schemaOf(t reflect.Type) *schema {
	switch t.Kind() {
	case reflect.Struct:
		if t == reflect.TypeFor[config.Duration]() {
			return &schema{Type: "string", Pattern: `^(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$`}
		}
		return &schema{Type: "object", Others: []byte("false"), Properties: map[string]*schema{}}
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Map:
		values, _ := json.Marshal(schemaOf(t.Elem()))
		return &schema{Type: "object", Others: values}
	}
	names := map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number"}
	return &schema{Type: names[t.Kind()]}
}

// defaultOf returns a key's default as JSON, or nil when it is empty.
func defaultOf(key config.Key) (raw []byte) {
	switch value := key.Value.Interface().(type) {
	case config.Duration:
		if value.Duration != 0 {
			short := value.String()
			for _, unit := range []time.Duration{time.Minute, time.Hour} {
				if value.Duration%unit == 0 {
					short = short[:len(short)-2]
				}
			}
			raw, _ = json.Marshal(short)
		}
	case bool:
		raw, _ = json.Marshal(value)
	default:
		if key.Value.Kind() != reflect.Struct && !key.Value.IsZero() {
			raw, _ = json.Marshal(value)
		}
	}
	return raw
}

func TestSchemaIsInStepWithTheCode(t *testing.T) {
	root := schemaOf(reflect.TypeFor[config.Config]())
	root.Draft, root.Description = "http://json-schema.org/draft-07/schema#", "slotkit.toml"
	tables := map[string]*schema{"": root}
	for _, key := range config.Keys() {
		s := schemaOf(key.Value.Type())
		s.Description = key.Tag.Get("doc")
		s.Default = defaultOf(key)
		if s.Description == "" {
			t.Errorf("%s has no doc tag", key.Name)
		}
		if enum, found := key.Tag.Lookup("enum"); found {
			s.Enum = strings.Split(enum, ",")
		}
		if least, err := strconv.Atoi(key.Tag.Get("min")); err == nil && s.Type == "array" {
			s.MinItems = &least
		} else if err == nil && s.Type != "string" {
			s.Minimum = &least
		}
		leaf := strings.LastIndex(key.Name, ".") + 1
		tables[key.Name[:leaf]].Properties[key.Name[leaf:]] = s
		tables[key.Name+"."] = s
		if s.Items != nil {
			tables[key.Name+"."] = s.Items
		}
	}
	raw, err := json.MarshalIndent(root, "", "  ")
	testrig.Must(t, err)
	inStep(t, schemaFile, string(raw)+"\n")
}

func TestSchemaAndParserAgree(t *testing.T) {
	validator, err := jsonschema.NewCompiler().Compile(testrig.Source() + "/" + schemaFile)
	testrig.Must(t, err)
	own := testrig.New(t).At(testrig.Source()).Read(config.File)
	for source, valid := range map[string]bool{
		"": true, sample: true, own: true, "[cards]\nlease = '1h30m'": true, "[forge]\nkind = ''": true, "[gate.env]\nCI = '1'": true,
		"bsae = 'x'": false, "[cards]\nlease = '30 min'": false, "[cards]\nlease = 30": false, "[cards]\nmax_attempts = 0": false,
		"[agent]\ncommand = []": false, "[land]\nmode = 'yes'": false, "[gate.pools]\ndb = 'two'": false,
		"[[gate.step]]\nname = 'a'\nrun = 'b'\ncmd = 'c'": false,
	} {
		var decoded any
		testrig.Must(t, toml.Unmarshal([]byte(source), &decoded))
		if source == "" {
			decoded = struct{}{}
		}
		raw, err := json.Marshal(decoded)
		testrig.Must(t, err)
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
		testrig.Must(t, err)
		_, parseErr := config.Parse(config.File, []byte(source))
		if schemaErr := validator.Validate(instance); (schemaErr == nil) != valid || (parseErr == nil) != valid {
			t.Errorf("%q: want valid = %t\nschema: %v\nparser: %v", source, valid, schemaErr, parseErr)
		}
	}
}

func TestDocsListEveryKey(t *testing.T) {
	const page, marker = "docs/configuration.md", "<!-- The rest is written by `go test ./internal/config -update`. -->\n"
	const head = "\n| Key | Default | Meaning |\n|---|---|---|\n"
	intro, _, _ := strings.Cut(testrig.New(t).At(testrig.Source()).Read(page), marker)
	var tables strings.Builder
	tables.WriteString(intro + marker + "\n## Top level\n" + head)
	for _, key := range config.Keys() {
		doc, s := strings.ReplaceAll(key.Tag.Get("doc"), "*", `\*`), schemaOf(key.Value.Type())
		switch {
		case s.Properties != nil:
			fmt.Fprintf(&tables, "\n## `[%s]`\n\n%s\n%s", key.Name, doc, head)
		case s.Items != nil && s.Items.Properties != nil:
			fmt.Fprintf(&tables, "\n## `[[%s]]`\n\n%s\n%s", key.Name, doc, head)
		default:
			if enum := strings.TrimPrefix(key.Tag.Get("enum"), ","); enum != "" {
				doc += " One of `" + strings.ReplaceAll(enum, ",", "`, `") + "`."
			}
			value := ""
			if raw := defaultOf(key); raw != nil {
				value = "`" + strings.NewReplacer(`{"`, "{ ", `":`, " = ", "}", " }").Replace(string(raw)) + "`"
			}
			fmt.Fprintf(&tables, "| `%s` | %s | %s |\n", key.Name[strings.LastIndex(key.Name, ".")+1:], value, doc)
		}
	}
	inStep(t, page, tables.String())
}
