package githubdouble

import (
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge/forgetest"
)

func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

// orNull is s, or null for "".
func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

// linked adds the address fields that the schema requires and slotkit does not read.
func (d *Double) linked(o object, fields string) object {
	for field := range strings.FieldsSeq(fields) {
		o[field] = d.URL + "/" + field
	}
	o["node_id"] = "node"
	return o
}

func (d *Double) userJSON(login string) object {
	if login == "" {
		return nil
	}
	return d.linked(object{"login": login, "id": 1, "gravatar_id": "", "type": "User", "site_admin": false},
		"url html_url avatar_url followers_url following_url gists_url starred_url subscriptions_url organizations_url "+
			"repos_url events_url received_events_url")
}

// association misleads as GitHub's does: the writer is a private member, and the member can only read.
func association(login string) string {
	switch login {
	case forgetest.Writer:
		return "CONTRIBUTOR"
	case forgetest.Outsider, "":
		return "NONE"
	}
	return "MEMBER"
}

func (d *Double) labelJSON(name string) object {
	return d.linked(object{"id": slices.Index(d.labels, name) + 1, "name": name, "description": nil, "color": "ededed", "default": false,
		"archived_at": nil, "archived_by": nil}, "url")
}

func (d *Double) issueJSON(i *issue) object {
	open := len(i.Foreign)
	for _, number := range i.Links {
		if !d.find(number).Closed {
			open++
		}
	}
	o := d.linked(object{"id": i.id, "number": i.Number, "title": i.Title, "body": orNull(i.Body), "state": "open", "user": d.userJSON(i.Author),
		"author_association": association(i.Author), "labels": objects(i.Labels, d.labelJSON), "assignee": nil, "milestone": nil, "locked": false,
		"comments": len(i.comments), "closed_at": nil, "created_at": i.Created.UTC().Format(time.RFC3339), "updated_at": i.updated.UTC().Format(time.RFC3339),
		"html_url": i.URL, "repository_url": d.URL + "/api/v3/repos/" + Owner + "/" + Repo,
	}, "url labels_url comments_url events_url")
	o["assignees"] = objects(i.Assignees, d.userJSON)
	if i.Closed {
		o["state"] = "closed"
	}
	if i.pull != nil {
		o["pull_request"] = object{"url": i.URL, "html_url": i.URL, "diff_url": i.URL + ".diff", "patch_url": i.URL + ".patch"}
	} else {
		o["issue_dependencies_summary"] = object{"blocked_by": open, "total_blocked_by": len(i.Links) + len(i.Foreign), "blocking": 0, "total_blocking": 0}
		const closed = 1 // so that no reader can take the total for those that are open
		total := i.OpenSubIssues + closed
		o["sub_issues_summary"] = object{"total": total, "completed": closed, "percent_completed": 100 * closed / total}
	}
	return o
}

func (d *Double) commentJSON(c *comment) object {
	return d.linked(object{"id": c.id, "user": d.userJSON(c.Author), "author_association": association(c.Author), "body": c.Body,
		"created_at": stamp(c.Created), "updated_at": stamp(c.Created)}, "url html_url issue_url")
}

func (d *Double) inlineJSON(c *comment) object {
	o := d.linked(d.commentJSON(c), "pull_request_url")
	delete(o, "issue_url")
	link, commit := object{"href": d.URL}, strings.Repeat("0", 40)
	o["pull_request_review_id"] = c.review
	o["path"] = c.Path
	o["line"], o["original_line"] = c.Line, c.Line
	o["diff_hunk"] = "@@"
	o["commit_id"], o["original_commit_id"] = commit, commit
	o["_links"] = object{"self": link, "html": link, "pull_request": link}
	return o
}

func (r Report) progress() string {
	if r.Queued {
		return "QUEUED"
	}
	if r.Result == "" {
		return "IN_PROGRESS"
	}
	return "COMPLETED"
}

func (d *Double) checkRunJSON(commit string, r Report) object {
	return d.linked(object{"id": r.id, "name": r.Name, "head_sha": commit, "status": strings.ToLower(r.progress()),
		"conclusion":  orNull(strings.ToLower(r.Result)),
		"external_id": nil, "details_url": orNull(r.URL), "started_at": nil, "completed_at": nil, "check_suite": nil, "app": nil, "pull_requests": []object{},
		"output": object{"title": orNull(r.Summary), "summary": orNull(r.Log), "text": nil, "annotations_count": 0, "annotations_url": d.URL},
	}, "url html_url")
}
