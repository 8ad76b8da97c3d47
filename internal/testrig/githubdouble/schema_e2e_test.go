//go:build e2e

package githubdouble

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// complaints collects what a double would fail its test with.
type complaints struct {
	testing.TB
	said string
}

func (c *complaints) Errorf(format string, args ...any) { c.said += fmt.Sprintf(format, args...) }

func TestTheSchemasCatchWhatIsWrong(t *testing.T) {
	const issues = "/repos/acme/widgets/issues"
	graph := func(query, variables string) string {
		quoted, _ := json.Marshal(query)
		return fmt.Sprintf(`{"query": %s, "variables": %s}`, quoted, variables)
	}
	state := graph(`query($n: Int!) { repository(owner: "a", name: "b") { pullRequest(number: $n) { state isDraft } } }`, `{"n": 1}`)
	pull := func(fields object) object { return object{"data": object{"repository": object{"pullRequest": fields}}} }
	origin := testrig.New(t).Init("repo").Publish()
	loadSchemas(t)
	for name, c := range map[string]struct {
		method, path, body string
		spoil              func(issue object) any // makes the reply from a right issue
		want               string
	}{
		"right REST":         {"POST", issues, `{"title": "T", "labels": ["a"]}`, nil, ""},
		"missing property":   {"POST", issues, `{"body": "B"}`, nil, `"title" is missing`},
		"misspelt property":  {"POST", issues, `{"title": "T", "label": ["a"]}`, nil, `"label"`},
		"misspelt parameter": {"GET", issues + "?label=a", "", nil, `"label"`},
		"wrong parameter":    {"GET", issues + "?state=merged", "", nil, `"state"`},
		"reply lacks field": {"POST", issues, `{"title": "T"}`, func(o object) any {
			delete(o, "locked")
			return o
		}, `"locked" is missing`},
		"reply's wrong type": {"POST", issues, `{"title": "T"}`, func(o object) any {
			o["number"] = "1"
			return o
		}, "must be an integer"},

		"right GraphQL":    {"POST", "/graphql", state, func(object) any { return pull(object{"state": "OPEN", "isDraft": false}) }, ""},
		"unknown field":    {"POST", "/graphql", graph(`{ viewer { nickname } }`, `{}`), nil, `"nickname"`},
		"wrong variable":   {"POST", "/graphql", strings.Replace(state, `{"n": 1}`, `{"n": true}`, 1), nil, "variable.n"},
		"reply's bad enum": {"POST", "/graphql", state, func(object) any { return pull(object{"state": "open", "isDraft": false}) }, "open is no PullRequestState!"},
		"reply's null":     {"POST", "/graphql", state, func(object) any { return pull(object{"state": "OPEN", "isDraft": nil}) }, "is no Boolean!"},
	} {
		t.Run(name, func(t *testing.T) {
			d, heard := New(origin), &complaints{TB: t}
			d.t = heard
			if c.spoil != nil {
				route, status := graphQLRoute, http.StatusOK
				if c.path == issues {
					route, status = "POST "+repoPath+"/issues", http.StatusCreated
				}
				right := d.issueJSON(d.find(d.AddCard(forgetest.Writer, "T")))
				d.mux = http.NewServeMux()
				d.handle(d.mux, route, func(call) (int, any) { return status, c.spoil(right) })
			}
			r := httptest.NewRequestWithContext(t.Context(), c.method, c.path, strings.NewReader(c.body))
			r.Header.Set("Authorization", "token "+Token(forgetest.Bot))
			r.Header.Set("Content-Type", "application/json")
			d.ServeHTTP(httptest.NewRecorder(), r)
			testrig.Contains(t, heard.said, c.want)
			testrig.Equal(t, heard.said == "", c.want == "")
		})
	}
}
