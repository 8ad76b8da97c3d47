package shellscript

import (
	"slices"
	"strings"
)

var publishRules = []rule{
	{command: nodeManagers + "|lerna|changeset|jsr|deno|vsce|ovsx|cargo|poetry|uv|hatch|flit|pdm|maturin|rye publish|unpublish|deprecate|dist-tag|yank"},
	{command: "yarn|dart|flutter|cargo npm|pub|workspaces publish"},
	{command: "cargo release"},
	{command: "twine|smokeshow|maturin|setup.py ... upload"},
	{command: "gem|choco|nuget|helm|oras|docker|docker-compose push|yank"},
	{command: "dotnet|docker|pod nuget|image|manifest|compose|trunk push"},
	{command: "docker build|buildx", with: "--push"},
	{command: "mvn ... deploy|deploy:*|release:*|site-deploy|*:deploy|*:publish|sonar:sonar|coveralls:report"},
	{command: "gradle|sbt ... publish*|*:publish*|uploadArchives|release|ci-release|sonar|sonarqube|coveralls*", except: onlyTests},
	{command: "mix hex.publish|coveralls.github|coveralls.post"},
	{command: "goreleaser", unless: "--snapshot --skip-publish --skip=*publish*", except: func(c call) bool { return c.is("goreleaser check|build|healthcheck") }},
	{command: "semantic-release|release-it|np|gh-pages|ghp-import|surge|chromatic|pkg-pr-new|scp|sftp"},
	{command: "ssh *"},
	{command: "rsync", when: func(c call) bool { return strings.Contains(c.Operand(len(c.Operands)-1), ":") }},
	{command: "codecov|codecovcli|coveralls|goveralls|php-coveralls|sonar-scanner|python-codacy-coverage"},
	{command: "gh|hub release|pr|issue|label|repo|gist|workflow|secret|cache create|upload|edit|delete|merge|comment|close|reopen|lock|review|run|set"},
	{command: "gh api", when: func(c call) bool { return c.hasArg("POST PUT PATCH DELETE */dispatches") }},
	{command: "vercel|netlify|wrangler|firebase|fly|flyctl|serverless|sls|cdk|sam|gcloud|mike|mkdocs|docusaurus|kamal|cap ... deploy|publish|gh-deploy"},
	{command: "vercel", with: "--prod"},
	{command: "kubectl apply|create|delete|patch|replace|rollout|scale|set"},
	{command: "helm install|upgrade|uninstall"},
	{command: "terraform|tofu|pulumi apply|destroy|up"},
	{command: "aws s3 cp|sync|mv|rm", when: func(c call) bool { return strings.HasPrefix(c.Operand(len(c.Operands)-1), "s3://") }},
	{command: "curl", with: "-T --upload-file -d --data* --json -F --form -X=P* -X=DELETE --request=P* --request=DELETE", when: reachesOtherHost},
}

var (
	webAddress   = lazyRegexp(`^https?://`)
	localAddress = lazyRegexp(`^https?://([^/]*@)?(localhost|127\.|0\.0\.0\.0|\[::1\])`)
)

// onlyTests reports whether every task is a test task, whatever its project is called.
func onlyTests(c call) bool {
	return !slices.ContainsFunc(c.Operands, func(task string) bool { return !matchesAny("*:test *:check", task) })
}

func reachesOtherHost(c call) bool {
	return slices.ContainsFunc(c.Operands, func(word string) bool { return webAddress().MatchString(word) && !localAddress().MatchString(word) })
}
