package shellscript

import (
	"cmp"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// prefixVariables lists the variables that move a program's installs.
var prefixVariables = map[string]string{
	"go":    "GOBIN GOPATH",
	"cargo": "CARGO_INSTALL_ROOT CARGO_HOME",
	"gem":   "GEM_HOME",
	"pip":   "PIP_TARGET PIP_PREFIX",
	"npm":   "npm_config_prefix NPM_CONFIG_PREFIX",
	"uv":    "UV_TOOL_BIN_DIR",
	"pipx":  "PIPX_BIN_DIR",
}

// installsToScratch reports whether the call is told to install into the repository or a temp folder.
func (c call) installsToScratch() bool {
	flags := "--prefix --root --destdir --target -t --install-dir --tool-path --install-directory"
	switch c.name {
	case "conda":
		flags = "-p --prefix"
	case "cargo", "cmake": // their --target is not a folder
		flags = "--root --prefix"
	}
	targets := c.flagValues(flags)
	for name := range strings.FieldsSeq(cmp.Or(prefixVariables[c.name], "DESTDIR PREFIX prefix")) {
		targets = append(targets, c.vars[name])
	}
	if cmdline.OneOf(c.name, "make ninja cmake meson") {
		targets = append(targets, c.prefix)
	}
	target := cmp.Or(targets...)
	return target != "" && c.isScratch(target)
}

// notePrefix remembers where a call that configures a build tells it to install.
func (w *walker) notePrefix(c call) {
	configures := c.is("configure|Configure|config|autogen.sh") || c.is("meson setup|configure") ||
		c.name == "cmake" && !c.has("--build --install -E --version")
	if !configures {
		return
	}
	prefixes := c.flagValues("--prefix --install-prefix")
	for _, arg := range c.args {
		if setting := prefixSetting().FindStringSubmatch(arg); setting != nil {
			prefixes = append(prefixes, setting[1])
		}
	}
	w.prefix = ""
	if len(prefixes) > 0 {
		w.prefix = c.resolve(prefixes[len(prefixes)-1])
	}
}

var prefixSetting = lazyRegexp(`^(?:(?:-D)?CMAKE_INSTALL_PREFIX(?::\w+)?|-Dprefix)=(.+)`)
