package adopt

import (
	"embed"
	"encoding/json"
	"strings"
	"text/template"
)

//go:embed templates
var templates embed.FS

// render fills a template. Its delimiters are <% %>, since Actions has taken {{ }} and TOML [[ ]].
func render(name string, data any) (string, error) {
	parsed, err := template.New(name+".tmpl").Delims("<%", "%>").Funcs(template.FuncMap{"quote": quote}).ParseFS(templates, "templates/"+name+".tmpl")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, data)
	return out.String(), err
}

// quote returns a string in JSON's form, which TOML and YAML read too.
func quote(s string) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(s)
	return strings.TrimSpace(out.String()), err
}
