package githubdouble

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/slotkit/slotkit/forge"
)

const (
	graphQLRoute = "POST /graphql"
	repoPath     = "/repos/{owner}/{repo}"
	maxBody      = 65536
)

func (d *Double) routes() *http.ServeMux {
	mux := http.NewServeMux()
	d.handle(mux, graphQLRoute, d.graphQL)
	for route, h := range d.restRoutes() {
		d.handle(mux, strings.Replace(route, " ", " "+repoPath, 1), h)
	}
	return mux
}

// restRoutes spells each path as GitHub's OpenAPI description does, which is how the validator finds its operation.
func (d *Double) restRoutes() map[string]handler {
	return map[string]handler{
		"GET /issues":                                                      d.listIssues,
		"POST /issues":                                                     d.createIssue,
		"GET /issues/{issue_number}":                                       d.numbered(d.getIssue),
		"PATCH /issues/{issue_number}":                                     d.numbered(d.editIssue),
		"POST /issues/{issue_number}/labels":                               d.numbered(d.addLabels),
		"DELETE /issues/{issue_number}/labels/{name}":                      d.numbered(d.removeLabel),
		"GET /issues/{issue_number}/dependencies/blocked_by":               d.numbered(d.listBlockers),
		"DELETE /issues/{issue_number}/dependencies/blocked_by/{issue_id}": d.numbered(d.removeBlocker),
		"GET /issues/{issue_number}/comments":                              d.numbered(d.listComments),
		"POST /issues/{issue_number}/comments":                             d.numbered(d.createComment),
		"PATCH /issues/comments/{comment_id}":                              d.editComment,
		"GET /labels":                                                      d.listLabels,
		"DELETE /labels/{name}":                                            d.deleteLabel,
		"POST /labels":                                                     d.createLabel,
		"GET /collaborators/{username}/permission":                         d.getPermission,
		"GET /pulls/{pull_number}/comments":                                d.numbered(d.listInline),
		"POST /pulls/{pull_number}/requested_reviewers":                    d.numbered(d.requestReviewers),
		"PUT /pulls/{pull_number}/merge":                                   d.numbered(d.mergePull),
		"GET /actions/jobs/{job_id}/logs":                                  d.needing("actions", d.getLog),
		"GET /check-runs/{check_run_id}":                                   d.needing("checks", d.getCheckRun),
		"GET /commits/{ref}/check-runs":                                    d.needing("checks", d.listCheckRuns),
		"GET /commits/{ref}/status":                                        d.needing("statuses", d.getStatus),
		"GET /actions/runs":                                                d.needing("actions", d.listRuns),
		"GET /actions/runs/{run_id}/jobs":                                  d.needing("actions", d.listJobs),
		"POST /actions/runs/{run_id}/rerun-failed-jobs":                    d.needing("actions=write", d.rerun),
	}
}

func notFound() (int, any) { return failure(http.StatusNotFound, "Not Found") }

func invalid(resource, field, code string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "documentation_url": "https://docs.github.com/rest",
		"errors": []object{{"resource": resource, "field": field, "code": code}}}
}

func (d *Double) numbered(h func(call, *issue) (int, any)) handler {
	return func(c call) (int, any) {
		number, _ := strconv.Atoi(c.PathValue("issue_number") + c.PathValue("pull_number"))
		if i := d.find(number); i != nil && (i.pull != nil || c.PathValue("pull_number") == "") {
			return h(c, i)
		}
		return notFound()
	}
}

// fields are those of all request bodies.
type fields struct {
	Title, Body   *string
	State, Name   string
	Labels        []string
	Reviewers     []string
	SHA           string
	Method        string `json:"merge_method"`
	CommitTitle   string `json:"commit_title"`
	CommitMessage string `json:"commit_message"`
}

func (c call) fields() (f fields) {
	_ = json.Unmarshal(c.body, &f)
	return f
}

func (f fields) tooLong() bool { return f.Body != nil && utf8.RuneCountInString(*f.Body) > maxBody }

// paged answers with one page of items.
func paged[T any](c call, items []T, render func(T) object) (int, any) {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(cmp.Or(size, 30), 100), max(page, 1)
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		c.header.Set("Link", fmt.Sprintf(`<http://%s/api/v3%s?%s>; rel="next"`, c.Host, c.URL.EscapedPath(), query.Encode()))
	}
	return http.StatusOK, objects(items[min((page-1)*size, len(items)):min(page*size, len(items))], render)
}

func objects[T any](items []T, render func(T) object) []object {
	all := make([]object, len(items))
	for i, item := range items {
		all[i] = render(item)
	}
	return all
}

func (d *Double) listIssues(c call) (int, any) {
	query := c.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	wanted := strings.FieldsFunc(query.Get("labels"), func(r rune) bool { return r == ',' })
	found := slices.DeleteFunc(slices.Clone(d.issues), func(i *issue) bool {
		return state != "all" && i.Closed != (state == "closed") || slices.ContainsFunc(wanted, func(name string) bool { return !i.HasLabel(name) })
	})
	if query.Get("sort") == "updated" {
		slices.SortStableFunc(found, func(a, b *issue) int { return a.updated.Compare(b.updated) })
	}
	if query.Get("direction") != "asc" {
		slices.Reverse(found)
	}
	return paged(c, found, d.issueJSON)
}

func (d *Double) createIssue(c call) (int, any) {
	f := c.fields()
	if f.Title == nil || *f.Title == "" {
		return invalid("Issue", "title", "missing_field")
	} else if f.tooLong() {
		return invalid("Issue", "body", "invalid")
	}
	if !canWrite(c.login) {
		f.Labels = nil
	}
	return http.StatusCreated, d.issueJSON(d.file(forge.Card{Author: c.login, Title: *f.Title, Body: *cmp.Or(f.Body, new("")), Labels: f.Labels}))
}

func (d *Double) getIssue(_ call, i *issue) (int, any) { return http.StatusOK, d.issueJSON(i) }

func (d *Double) editIssue(c call, i *issue) (int, any) {
	f := c.fields()
	if !canWrite(c.login) && c.login != i.Author {
		return failure(http.StatusForbidden, "Must have admin rights to Repository.")
	} else if f.tooLong() {
		return invalid("Issue", "body", "invalid")
	}
	i.Title, i.Body = *cmp.Or(f.Title, &i.Title), *cmp.Or(f.Body, &i.Body)
	if f.State != "" {
		i.Closed = f.State == "closed"
	}
	return d.getIssue(c, i)
}

func (d *Double) addLabels(c call, i *issue) (int, any) {
	if !canWrite(c.login) {
		return notFound()
	}
	d.label(i, c.fields().Labels)
	return http.StatusOK, objects(i.Labels, d.labelJSON)
}

func (d *Double) removeLabel(c call, i *issue) (int, any) {
	if !i.HasLabel(c.PathValue("name")) || !canWrite(c.login) {
		return failure(http.StatusNotFound, "Label does not exist")
	}
	i.Labels = slices.DeleteFunc(i.Labels, sameLabel(c.PathValue("name")))
	return http.StatusOK, objects(i.Labels, d.labelJSON)
}

func (d *Double) listBlockers(c call, i *issue) (int, any) {
	blockers := objects(i.Links, func(number int) object { return d.issueJSON(d.find(number)) })
	for _, name := range i.Foreign {
		repo, number, _ := strings.Cut(name, "#")
		other := d.issueJSON(&issue{Card: forge.Card{Title: name, Author: Member, URL: d.URL}, id: 1})
		other["repository_url"], other["number"] = d.URL+"/api/v3/repos/"+repo, json.Number(number)
		blockers = append(blockers, other)
	}
	return paged(c, blockers, func(o object) object { return o })
}

func (d *Double) removeBlocker(c call, i *issue) (int, any) {
	at := slices.IndexFunc(i.Links, func(number int) bool { return fmt.Sprint(d.find(number).id) == c.PathValue("issue_id") })
	if at < 0 {
		return notFound()
	}
	i.Links = slices.Delete(slices.Clone(i.Links), at, at+1)
	return d.getIssue(c, i)
}

func (d *Double) listComments(c call, i *issue) (int, any) {
	return paged(c, i.comments, d.commentJSON)
}

func (d *Double) listInline(c call, i *issue) (int, any) {
	return paged(c, i.pull.inline, d.inlineJSON)
}

func (d *Double) createComment(c call, i *issue) (int, any) {
	f := c.fields()
	if f.Body == nil || f.tooLong() {
		return invalid("IssueComment", "body", "invalid")
	}
	return http.StatusCreated, d.commentJSON(d.comment(i, c.login, *f.Body))
}

func (d *Double) editComment(c call) (int, any) {
	for _, i := range d.issues {
		for _, old := range i.comments {
			if fmt.Sprint(old.id) == c.PathValue("comment_id") && (canWrite(c.login) || old.Author == c.login) {
				old.Body = *cmp.Or(c.fields().Body, &old.Body)
				return http.StatusOK, d.commentJSON(old)
			}
		}
	}
	return notFound()
}

func (d *Double) listLabels(c call) (int, any) { return paged(c, d.labels, d.labelJSON) }

func (d *Double) createLabel(c call) (int, any) {
	name := c.fields().Name
	if !canWrite(c.login) {
		return notFound()
	} else if slices.ContainsFunc(d.labels, sameLabel(name)) {
		return invalid("Label", "name", "already_exists")
	}
	d.labels = append(d.labels, name)
	return http.StatusCreated, d.labelJSON(name)
}

func (d *Double) deleteLabel(c call) (int, any) {
	isNamed := sameLabel(c.PathValue("name"))
	if !canWrite(c.login) || !slices.ContainsFunc(d.labels, isNamed) {
		return notFound()
	}
	d.labels = slices.DeleteFunc(d.labels, isNamed)
	for _, issue := range d.issues {
		issue.Labels = slices.DeleteFunc(issue.Labels, isNamed)
	}
	return http.StatusNoContent, nil
}

func (d *Double) getPermission(c call) (int, any) {
	login := c.PathValue("username")
	if !canWrite(c.login) {
		return failure(http.StatusForbidden, "Must have push access to view collaborator permission.")
	} else if permission(login) == "" {
		return failure(http.StatusNotFound, login+" is not a user")
	}
	user := d.userJSON(login)
	user["role_name"] = permission(login)
	return http.StatusOK, object{"permission": permission(login), "role_name": permission(login), "user": user}
}
