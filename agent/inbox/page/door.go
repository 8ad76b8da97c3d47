package page

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
)

// contentSecurityPolicy lets the page load only its own files and call only its own server. Requiring Trusted Types
// while allowing no policy makes the browser refuse to turn any string into markup.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// door decides which requests are served.
type door struct {
	token  string
	tunnel *url.URL // inbox.url, or nil
}

// outer wraps every handler. It sets the security headers, and refuses cross-origin requests and DNS rebinding.
func (d door) outer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentSecurityPolicy)
		h.Set("Cache-Control", "no-store")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		switch {
		case !d.allowsHost(r.Host):
			http.Error(w, "This page is not served under that name: "+
				"set inbox.url in slotkit.toml to the address that you use, and run `"+invoked.Name()+" inbox` again.", http.StatusForbidden)
		case !d.allowsOrigin(r):
			http.Error(w, "Requests from another origin are refused. Behind a tunnel, set inbox.url in slotkit.toml.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// allowsHost accepts an IP address, localhost or the tunnel's host, since no third party's DNS controls those. It
// accepts any port, since a tunnel may use its own.
func (d door) allowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return net.ParseIP(name) != nil || strings.EqualFold(name, "localhost") || d.tunnel != nil && strings.EqualFold(name, d.tunnel.Hostname())
}

// allowsOrigin also compares the port, since servers that agents start are other origins on the same host.
func (d door) allowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" || strings.EqualFold(origin, "http://"+r.Host) {
		return true
	}
	if d.tunnel == nil {
		return false
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[d.tunnel.Scheme]
	return strings.EqualFold(origin, d.tunnel.Scheme+"://"+strings.TrimSuffix(d.tunnel.Host, usualPort))
}

// inner requires the token, and wraps every handler that serves data. The token comes in a header, since a browser
// would send a cookie to every other port of the host.
func (d door) inner(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+d.token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "The token is missing or wrong: open the link that `"+invoked.Name()+" inbox` prints.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// personsOnly refuses every change while the server runs inside a session. Listen refuses that too, but the code behind
// the routes takes its caller for a person, as each command checks for itself.
func personsOnly(clone state.Dir, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		if !reads && caller.Identify(clone).Role != caller.Person {
			http.Error(w, "This page runs inside a slot's session: run `"+invoked.Name()+" inbox` in a terminal of your own.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
