package connect

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/ssh"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/workspace"
)

// The kinds of forge.
const (
	Local  = "local"
	Gitea  = "gitea"
	GitHub = "github"
)

// Target is where a repository's cards live. For the local forge only Kind is set.
type Target struct {
	Kind  string `json:"kind"`
	URL   string `json:"url,omitempty"` // the forge's web address, without credentials or a final slash
	Owner string `json:"owner,omitempty"`
	Repo  string `json:"repo,omitempty"`
}

// Detect finds the forge from the config, else from the remote's URL. It needs no token and uses no network.
func Detect(ctx context.Context, ws *workspace.Workspace) (Target, error) {
	cfg := ws.Config.Forge
	if cfg.Kind == Local {
		return Target{Kind: Local}, nil
	}
	address, err := ws.RemoteURL(ctx)
	if err != nil {
		return Target{}, err
	}
	remote := parseRemote(address)
	if remote == nil && cfg.Kind == "" && cfg.URL == "" {
		return Target{Kind: Local}, nil
	}
	known := hosts{alias: ssh.NewTranslator().Translate, github: githubHosts()}
	known.tea, known.teaErr = teaLogins()
	return known.detect(cfg, remote)
}

// parseRemote reads a git remote's address. It returns nil for a path, and for a remote helper's address.
func parseRemote(address string) *url.URL {
	if !strings.Contains(address, "://") {
		host, path, scpLike := strings.Cut(address, ":")
		if bracketed, rest, found := strings.Cut(address, "]:"); found {
			host, path = bracketed+"]", rest
		}
		if !scpLike || strings.Contains(host, "/") || strings.HasPrefix(path, ":") {
			return nil
		}
		address = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	scheme, rest, _ := strings.Cut(address, "://")
	authority, path, _ := strings.Cut(rest, "/")
	// The credentials go before parsing: git accepts passwords that net/url does not.
	remote, err := url.Parse(scheme + "://" + strings.ToLower(authority[strings.LastIndex(authority, "@")+1:]) + "/" + path)
	if err != nil || remote.Host == "" || remote.Host[0] == '-' {
		return nil
	}
	switch remote.Scheme {
	case "git+ssh", "ssh+git":
		remote.Scheme = "ssh"
	case "http", "https", "ssh", "git":
	default:
		return nil
	}
	return remote
}

// hosts is what the user's own settings say about host names.
type hosts struct {
	github []string
	tea    []teaLogin
	teaErr error
	alias  func(*url.URL) *url.URL // resolves an ssh alias
}

func (h hosts) detect(cfg config.Forge, remote *url.URL) (Target, error) {
	var target Target
	var site *url.URL
	if remote != nil {
		site, target.Owner, target.Repo = splitRemote(remote)
	}
	if cfg.URL != "" {
		var ok bool
		if site, ok = parseSite(cfg.URL); !ok {
			return Target{}, exit.Usagef(`forge.url in slotkit.toml must be the forge's web address, like "https://git.example.com", with no credentials`)
		}
		target.Kind, target.URL = Gitea, site.String()
		if cfg.Kind == GitHub || cfg.Kind == "" && h.isGitHub(site) {
			target.Kind, target.URL = GitHub, githubSite(site, site.Scheme)
		}
	} else if site != nil {
		target.Kind, target.URL = h.recognise(cfg.Kind, site)
	} else if cfg.Kind == GitHub {
		target.Kind = GitHub
		target.URL = "https://github.com"
	} else {
		return Target{}, exit.Usagef("no remote tells where Gitea is: set `url` under [forge] in slotkit.toml, or run `git remote add origin URL`")
	}
	if target.Kind == Local { // a login that could not be read may be what would have made it Gitea
		return Target{Kind: Local}, h.teaErr
	}
	if cfg.Repo != "" {
		target.Owner, target.Repo, _ = strings.Cut(cfg.Repo, "/")
	}
	if !nameLike(target.Owner) || !nameLike(target.Repo) {
		return Target{}, exit.Usagef("cannot tell which repository this is on %s: set `repo = \"owner/name\"` under [forge] in slotkit.toml", target.URL)
	}
	return target, nil
}

// splitRemote takes the last two segments of the path for the repository, and what is before them for the site.
func splitRemote(remote *url.URL) (site *url.URL, owner, repo string) {
	site = &url.URL{Scheme: remote.Scheme, Host: remote.Host}
	segments := strings.Split(strings.TrimSuffix(strings.TrimRight(remote.Path, "/"), ".git"), "/")
	if len(segments) < 3 {
		return site, "", ""
	}
	last := len(segments) - 2
	if web(site) {
		site.Host, site.Path = withoutUsualPort(site), strings.Join(segments[:last], "/")
	}
	return site, segments[last], segments[last+1]
}

// recognise returns the kind and the web address of the forge at site. kind is the configured one, or "".
func (h hosts) recognise(kind string, site *url.URL) (string, string) {
	if !web(site) {
		if login, _ := h.teaLoginFor(site); login.URL == "" && !h.isGitHub(site) {
			site = h.alias(site)
		}
	}
	login, loggedIn := h.teaLoginFor(site)
	if !web(site) { // an ssh port says nothing about the web's
		site = &url.URL{Scheme: "https", Host: strings.TrimSuffix(site.Host, ":"+site.Port())}
		if i := slices.IndexFunc(h.github, func(host string) bool { return strings.HasPrefix(host, site.Host+":") }); i >= 0 && kind != Gitea && !loggedIn {
			site.Host = h.github[i]
		}
	}
	switch {
	case kind == GitHub, kind == "" && h.isGitHub(site):
		return GitHub, githubSite(site, "https") // gh's tokens are for https, whatever git uses
	case loggedIn:
		return Gitea, login.URL
	case site.Host == "codeberg.org", site.Host == "gitea.com":
		return Gitea, "https://" + site.Host
	case kind == Gitea:
		return Gitea, site.String()
	}
	return Local, ""
}

func parseSite(address string) (*url.URL, bool) {
	site, err := url.Parse(strings.TrimRight(strings.TrimSpace(address), "/"))
	if err != nil || !web(site) || site.Host == "" || site.User != nil {
		return nil, false
	}
	return &url.URL{Scheme: site.Scheme, Host: strings.ToLower(withoutUsualPort(site)), Path: site.Path}, true
}

func web(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

func withoutUsualPort(u *url.URL) string {
	if u.Scheme == "http" {
		return strings.TrimSuffix(u.Host, ":80")
	}
	return strings.TrimSuffix(u.Host, ":443")
}

func nameLike(name string) bool {
	return name != "" && name != "." && name != ".." && url.PathEscape(name) == name
}
