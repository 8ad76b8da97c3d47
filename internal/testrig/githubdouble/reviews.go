package githubdouble

import (
	"net/http"
	"slices"
)

// threads groups the inline comments by their line.
func (p *pull) threads() (threads [][]*comment) {
	for _, c := range p.inline {
		at := slices.IndexFunc(threads, func(thread []*comment) bool {
			return thread[0].Path == c.Path && thread[0].Line == c.Line && thread[0].resolved == c.resolved
		})
		if at < 0 {
			threads = append(threads, []*comment{c})
		} else {
			threads[at] = append(threads[at], c)
		}
	}
	return threads
}

func (p *pull) threadsField(args object) any {
	if integer(args, "last") > 0 {
		return object{"nodes": objects(p.threads(), p.threadNode)}
	}
	return connection(p.threads(), p.threadNode)(args)
}

func (p *pull) threadNode(thread []*comment) object {
	comments := objects(thread, func(c *comment) object {
		own := p.reviews[slices.IndexFunc(p.reviews, func(r review) bool { return r.ID == c.review })]
		return object{"body": c.Body, "createdAt": stamp(c.Created), "author": actorNode(c.Author), "pullRequestReview": reviewNode(own)}
	})
	first := thread[0]
	return object{"isResolved": first.resolved, "path": first.Path, "line": first.Line, "originalLine": first.Line, "comments": object{"nodes": comments}}
}

func (d *Double) requestReviewers(c call, i *issue) (int, any) {
	for _, login := range c.fields().Reviewers {
		switch {
		case login == i.Author:
			return failure(http.StatusUnprocessableEntity, "Review cannot be requested from pull request author.")
		case !canWrite(login) && login != Member:
			return failure(http.StatusUnprocessableEntity, "Reviews may only be requested from collaborators.")
		}
		i.pull.requested = append(i.pull.requested, login)
	}
	return http.StatusCreated, unchecked{}
}

// unchecked is a reply whose body slotkit does not read, and that is not held to GitHub's schema.
type unchecked struct{}

// Requested returns whom a pull request's review was requested from, once for each request.
func (d *Double) Requested(pull int) []string {
	defer d.enter()()
	return slices.Clone(d.must(pull).pull.requested)
}
