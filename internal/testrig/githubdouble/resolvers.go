package githubdouble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/slotkit/slotkit/forge"
)

const repositoryID = "R_1"

func (d *Double) queries(login string) object {
	repository := object{
		"id":                 repositoryID,
		"viewerPermission":   strings.ToUpper(permission(login)),
		"autoMergeAllowed":   d.rules.AutoMerge,
		"squashMergeAllowed": d.rules.Forbidden != "squash",
		"mergeCommitAllowed": d.rules.Forbidden != "merge",
		"rebaseMergeAllowed": d.rules.Forbidden != "rebase",
		"mergeQueue": func(args object) any {
			if d.rules.Queue && str(args, "branch") == base {
				return object{"id": "MQ_1"}
			}
			return nil
		},
		"ref":    func(args object) any { return d.refNode(login, str(args, "qualifiedName")) },
		"object": func(args object) any { return d.commitNode(str(args, "oid")) },
		"pullRequest": func(args object) any {
			if i := d.find(integer(args, "number")); i != nil && i.pull != nil {
				return d.pullNode(login, i)
			}
			return fault{"NOT_FOUND", fmt.Sprintf("Could not resolve to a PullRequest with the number of %v.", args["number"])}
		},
		"pullRequests": func(args object) any {
			found := slices.DeleteFunc(slices.Clone(d.issues), func(i *issue) bool {
				return i.pull == nil || cmp.Or(str(args, "states"), i.state()) != i.state() ||
					cmp.Or(str(args, "headRefName"), i.pull.branch) != i.pull.branch || cmp.Or(str(args, "baseRefName"), i.pull.base) != i.pull.base
			})
			if order, _ := args["orderBy"].(object); str(order, "field") == "UPDATED_AT" && str(order, "direction") == "DESC" {
				slices.SortStableFunc(found, func(a, b *issue) int { return b.updated.Compare(a.updated) })
			}
			return connection(found, func(i *issue) object { return d.pullNode(login, i) })(args)
		},
	}
	return object{"viewer": object{"login": login}, "repository": func(args object) any {
		if name := str(args, "owner") + "/" + str(args, "name"); name != Owner+"/"+Repo {
			return fault{"NOT_FOUND", "Could not resolve to a Repository with the name '" + name + "'."}
		}
		return repository
	}}
}

func (i *issue) nodeID() string { return fmt.Sprint("PR_", i.id) }

func (d *Double) pullNode(login string, i *issue) object {
	p := i.pull
	node := object{"id": i.nodeID(), "number": i.Number, "title": i.Title, "body": i.Body, "state": i.state(), "isDraft": p.draft, "url": i.URL,
		"baseRefName": p.base, "headRefName": p.branch, "headRefOid": p.head, "mergedAt": stamp(p.mergedAt), "updatedAt": stamp(i.updated),
		"isCrossRepository": p.fork, "headRepositoryOwner": object{"login": Owner}, "mergeCommit": nil, "autoMergeRequest": nil, "reviewDecision": nil,
		"isMergeQueueEnabled": d.rules.Queue && p.base == base, "isInMergeQueue": slices.Contains(d.queue, i),
		"labels":                   connection(i.Labels, func(name string) object { return object{"name": name} }),
		"reviews":                  connection(p.reviews, reviewNode),
		"latestOpinionatedReviews": connection(p.opinions(), reviewNode),
		"timelineItems":            object{"nodes": append([]object{}, p.ejection...)},
		"baseRef":                  d.refNode(login, p.base),
		"statusCheckRollup":        d.rollup(p.head),
		"commits":                  object{"nodes": []object{{"commit": d.commitNode(p.head)}}},
		"reviewThreads":            p.threadsField,
		"comments":                 object{"totalCount": len(i.comments)},
		"mergeStateStatus":         func(object) any { return d.mergeState(i) },
	}
	if p.fork {
		node["headRepositoryOwner"] = object{"login": i.Author}
	}
	if p.mergeCommit != "" {
		node["mergeCommit"] = object{"oid": p.mergeCommit}
	}
	if p.autoMerge != "" {
		node["autoMergeRequest"] = object{"enabledAt": stamp(i.updated)}
	}
	if !d.rules.Ruleset {
		node["reviewDecision"] = orNull(d.decision(p))
	}
	return node
}

func actorNode(login string) object {
	if app, ok := strings.CutSuffix(login, "[bot]"); ok {
		return object{"__typename": "Bot", "login": app}
	}
	return object{"__typename": "User", "login": login}
}

func reviewNode(r review) object {
	return object{"fullDatabaseId": fmt.Sprint(r.ID), "state": strings.ToUpper(strings.ReplaceAll(string(r.Verdict), "-", "_")), "body": r.Body,
		"submittedAt": stamp(r.at), "author": actorNode(r.Author)}
}

func (d *Double) refNode(login, branch string) object {
	node := object{"branchProtectionRule": nil, "refUpdateRule": nil}
	r := d.rules
	protection := object{"requiredStatusCheckContexts": r.Checks, "requiredApprovingReviewCount": r.Approvals, "requiresConversationResolution": r.Threads,
		"requiresLinearHistory": r.Linear, "requiresStrictStatusChecks": r.Strict, "dismissesStaleReviews": r.Dismiss, "requireLastPushApproval": false}
	var rules []object
	switch {
	case branch != base && branch != r.Also:
	case r.Ruleset:
		rules = d.ruleset()
	case len(r.Checks)+r.Approvals == 0 && !r.Threads && !r.Linear:
	case login == Admin:
		node["branchProtectionRule"] = protection
	default:
		node["branchProtectionRule"], node["refUpdateRule"] = inaccessible, protection
	}
	node["rules"] = connection(rules, func(rule object) object { return rule })
	return node
}

func (d *Double) ruleset() []object {
	r := d.rules
	var methods []any
	for _, method := range r.Methods {
		methods = append(methods, strings.ToUpper(method))
	}
	rules := []object{
		{"type": "PULL_REQUEST", "parameters": object{"__typename": "PullRequestParameters", "requiredApprovingReviewCount": r.Approvals,
			"requiredReviewThreadResolution": r.Threads, "dismissStaleReviewsOnPush": r.Dismiss, "requireLastPushApproval": false, "allowedMergeMethods": methods}},
		{"type": "REQUIRED_STATUS_CHECKS", "parameters": object{"__typename": "RequiredStatusChecksParameters", "strictRequiredStatusChecksPolicy": r.Strict,
			"requiredStatusChecks": objects(r.Checks, func(name string) object { return object{"context": name} })}},
	}
	if r.Linear {
		rules = append(rules, object{"type": "REQUIRED_LINEAR_HISTORY", "parameters": nil})
	}
	return rules
}

func (d *Double) mutations(login string) object {
	// onPull runs a change that returns GitHub's words for a refusal, or "".
	onPull := func(change func(i *issue, input object) string) resolver {
		return func(args object) any {
			input, _ := args["input"].(object)
			at := slices.IndexFunc(d.issues, func(i *issue) bool { return i.nodeID() == str(input, "pullRequestId")+str(input, "id") })
			switch {
			case at < 0:
				return fault{"NOT_FOUND", "Could not resolve to a node with that global id"}
			case !canWrite(login):
				return fault{"FORBIDDEN", login + " does not have the correct permissions"}
			case d.issues[at].Closed:
				return unprocessable("Pull request is closed")
			case cmp.Or(str(input, "expectedHeadOid"), d.issues[at].pull.head) != d.issues[at].pull.head:
				return unprocessable("Expected head oid does not match the current head")
			}
			if refusal := change(d.issues[at], input); refusal != "" {
				return unprocessable("Pull request %s", refusal)
			}
			return object{"clientMutationId": nil}
		}
	}
	return object{
		"createPullRequest": func(args object) any {
			input, _ := args["input"].(object)
			return d.createPull(login, input)
		},
		"updatePullRequest": func(args object) any {
			input, _ := args["input"].(object)
			return d.updatePull(login, input)
		},
		"enqueuePullRequest":         onPull(d.enqueue),
		"enablePullRequestAutoMerge": onPull(d.enableAutoMerge),
		"dequeuePullRequest": onPull(func(i *issue, _ object) string {
			if !slices.Contains(d.queue, i) {
				return "is not in the merge queue"
			}
			d.dequeue(i, "manual")
			return ""
		}),
		"disablePullRequestAutoMerge": onPull(func(i *issue, _ object) string {
			if i.pull.autoMerge == "" {
				return "does not have auto-merge enabled"
			}
			i.pull.autoMerge = ""
			return ""
		}),
	}
}

func (d *Double) createPull(login string, input object) any {
	d.readBranches()
	p := &pull{branch: str(input, "headRefName"), base: str(input, "baseRefName")}
	p.head = d.branches[p.branch]
	switch {
	case str(input, "repositoryId") != repositoryID:
		return fault{"NOT_FOUND", "Could not resolve to a node with that global id"}
	case p.head == "" || d.branches[p.base] == "":
		return unprocessable("Head sha can't be blank, Base sha can't be blank, Head ref must be a branch")
	case utf8.RuneCountInString(str(input, "body")) > maxBody:
		return unprocessable("Body is too long (maximum is %d characters)", maxBody)
	case slices.ContainsFunc(d.openPulls(), func(i *issue) bool { return !i.pull.fork && i.pull.branch == p.branch && i.pull.base == p.base }):
		return unprocessable("A pull request already exists for %s:%s.", Owner, p.branch)
	case d.git("rev-list", "-1", d.branches[p.base]+".."+p.head) == "":
		return unprocessable("No commits between %s and %s", p.base, p.branch)
	}
	i := d.file(forge.Card{Author: login, Title: str(input, "title"), Body: str(input, "body")})
	i.pull, i.URL = p, strings.Replace(i.URL, "/issues/", "/pull/", 1)
	return object{"pullRequest": d.pullNode(login, i)}
}

func (d *Double) updatePull(login string, input object) any {
	at := slices.IndexFunc(d.issues, func(i *issue) bool { return i.pull != nil && i.nodeID() == str(input, "pullRequestId") })
	body, hasBody := input["body"].(string)
	switch {
	case at < 0:
		return fault{"NOT_FOUND", "Could not resolve to a node with that global id"}
	case !canWrite(login) && login != d.issues[at].Author:
		return fault{"FORBIDDEN", login + " does not have the correct permissions"}
	case utf8.RuneCountInString(body) > maxBody:
		return unprocessable("Body is too long (maximum is %d characters)", maxBody)
	case hasBody:
		d.issues[at].Body = body
		d.issues[at].updated = time.Now()
	}
	return object{"clientMutationId": nil}
}

func (d *Double) enqueue(i *issue, _ object) string {
	switch {
	case !d.rules.Queue || i.pull.base != base:
		return "has no merge queue on its base"
	case slices.Contains(d.queue, i):
		return "is already in the queue"
	case d.obstacle(i) != "":
		return d.obstacle(i)
	}
	d.queue, i.updated = append(d.queue, i), time.Now()
	return ""
}

func (d *Double) enableAutoMerge(i *issue, input object) string {
	method := strings.ToLower(cmp.Or(str(input, "mergeMethod"), "MERGE"))
	switch state := d.mergeState(i); {
	case !d.rules.AutoMerge:
		return "Auto merge is not allowed for this repository"
	case !d.allows(method):
		return "Merge method " + method + " merging is not allowed on this repository"
	case state == "CLEAN" || state == "UNSTABLE":
		return "Pull request is in " + strings.ToLower(state) + " status"
	}
	i.pull.autoMerge = method
	i.pull.message = strings.TrimSpace(str(input, "commitHeadline") + "\n\n" + str(input, "commitBody"))
	return ""
}
