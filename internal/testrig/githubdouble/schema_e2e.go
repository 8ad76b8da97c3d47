//go:build e2e

package githubdouble

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/slotkit/slotkit/internal/testrig"
)

// published holds GitHub's schemas, which a process loads once.
var published struct {
	once  sync.Once
	rest  *openapi3.T
	graph *ast.Schema
	err   error
}

func loadSchemas(t testing.TB) {
	t.Helper()
	rest, graph := testrig.Tool(t, "github-openapi"), testrig.Tool(t, "github-graphql")
	published.once.Do(func() {
		var restErr, graphErr error
		published.rest, restErr = loadREST(rest)
		published.graph, graphErr = loadGraphQL(graph)
		published.err = errors.Join(restErr, graphErr)
	})
	testrig.Must(t, published.err)
}

// loadREST loads the double's operations and what they refer to, which takes a fraction of the time of the whole.
func loadREST(path string) (*openapi3.T, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	type named = map[string]json.RawMessage
	var whole struct {
		OpenAPI    string           `json:"openapi"`
		Paths      named            `json:"paths"`
		Components map[string]named `json:"components"`
	}
	if err := json.Unmarshal(raw, &whole); err != nil {
		return nil, err
	}
	part := whole
	part.Paths, part.Components = named{}, map[string]named{}
	var follow func(json.RawMessage)
	follow = func(raw json.RawMessage) {
		for _, ref := range strings.Split(string(raw), `"#/components/`)[1:] {
			kind, name, _ := strings.Cut(ref[:strings.IndexByte(ref, '"')], "/")
			if part.Components[kind] == nil {
				part.Components[kind] = named{}
			}
			if part.Components[kind][name] == nil {
				part.Components[kind][name] = whole.Components[kind][name]
				follow(whole.Components[kind][name])
			}
		}
	}
	for route := range new(Double).restRoutes() {
		_, path, _ := strings.Cut(route, " ")
		if item, ok := whole.Paths[repoPath+path]; ok {
			part.Paths[repoPath+path] = item
			follow(item)
		}
	}
	if raw, err = json.Marshal(part); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(raw)
}

// validate checks a request and its reply, unless that is nil.
func validate(r *http.Request, body []byte, status int, header http.Header, reply []byte) error {
	if r.Pattern == graphQLRoute {
		return validateGraphQL(body, reply)
	}
	method, path, _ := strings.Cut(r.Pattern, " ")
	item := published.rest.Paths.Value(path)
	if item == nil || item.GetOperation(method) == nil {
		return fmt.Errorf("GitHub has no %s", r.Pattern)
	}
	op := item.GetOperation(method)
	if err := unknownNames(op, r, body); err != nil {
		return err
	}
	// GitHub documents few of its errors, so only a success must have a listed status.
	options := &openapi3filter.Options{IncludeResponseStatus: status < http.StatusBadRequest, SkipSettingDefaults: true}
	request := &openapi3filter.RequestValidationInput{Request: r.Clone(r.Context()), PathParams: map[string]string{}, Options: options,
		Route: &routers.Route{Spec: published.rest, Path: path, PathItem: item, Method: method, Operation: op}}
	request.Request.Body = io.NopCloser(bytes.NewReader(body))
	for _, p := range op.Parameters {
		request.PathParams[p.Value.Name] = r.PathValue(p.Value.Name)
	}
	if err := openapi3filter.ValidateRequest(r.Context(), request); err != nil || reply == nil {
		return err
	}
	response := &openapi3filter.ResponseValidationInput{RequestValidationInput: request, Status: status, Header: header, Options: options}
	return openapi3filter.ValidateResponse(r.Context(), response.SetBodyBytes(reply))
}

// unknownNames finds the misspellings that the schema allows, and that GitHub would ignore.
func unknownNames(op *openapi3.Operation, r *http.Request, body []byte) error {
	for name := range r.URL.Query() {
		if op.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("unknown query parameter %q", name)
		}
	}
	var sent object
	_ = json.Unmarshal(body, &sent)
	for name := range sent {
		known := false
		if op.RequestBody != nil {
			schema := op.RequestBody.Value.Content.Get("application/json").Schema
			for _, choice := range append(openapi3.SchemaRefs{schema}, schema.Value.OneOf...) {
				known = known || choice.Value.Properties[name] != nil
			}
		}
		if !known {
			return fmt.Errorf("unknown property %q", name)
		}
	}
	return nil
}
