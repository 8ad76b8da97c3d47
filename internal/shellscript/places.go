package shellscript

import (
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/slotkit/slotkit/internal/cmdline"
	"github.com/slotkit/slotkit/internal/git"
)

// The walk takes place on an imagined machine, so that verdicts are the same everywhere.
const (
	repoDir      = "/\uE002/repository"
	homeDir      = "/\uE002/home"
	installedDir = "/\uE002/programs"
	tempDir      = "/tmp"
	envFile      = tempDir + "/\uE002env"
	pathFile     = tempDir + "/\uE002path"
)

// wellKnown returns the value of a variable that the system or the runner sets, or "".
func wellKnown(name string) string {
	for _, forge := range []string{"GITHUB_", "GITEA_", "FORGEJO_"} {
		switch rest, found := strings.CutPrefix(name, forge); {
		case !found:
		case rest == "WORKSPACE":
			return repoDir
		case rest == "ENV":
			return envFile
		case rest == "PATH":
			return pathFile
		}
	}
	switch {
	case name == "CI":
		return "true"
	case cmdline.OneOf(name, "RUNNER_TEMP TMPDIR TEMP TMP"):
		return tempDir
	case cmdline.OneOf(name, "HOME USERPROFILE"), strings.HasPrefix(name, "HOME "): // the latter is how expand asks for ~user
		return homeDir
	case cmdline.OneOf(name, `GOPATH GOBIN GOROOT CARGO_HOME RUSTUP_HOME JAVA_HOME GEM_HOME ANDROID_HOME ANDROID_SDK_ROOT CONDA
		CONDA_PREFIX NVM_DIR PYENV_ROOT PNPM_HOME GRADLE_USER_HOME DOTNET_ROOT XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME
		XDG_STATE_HOME APPDATA RUNNER_TOOL_CACHE RUNNER_WORKSPACE AGENT_TOOLSDIRECTORY pythonLocation`):
		return installedDir + "/" + name
	}
	return ""
}

// isScratch reports whether a path is in the repository, in a temp folder or a device, which is where a step may write.
func (s state) isScratch(file string) bool {
	file = s.resolve(file)
	for _, dir := range []string{repoDir, tempDir, "/var/tmp", "/private/tmp", "/dev", "/proc/self/fd"} {
		if git.Within(file, dir) {
			return true
		}
	}
	return false
}

// isOutside reports whether a path is known to be elsewhere on the machine.
func (s state) isOutside(file string) bool { return path.IsAbs(s.resolve(file)) && !s.isScratch(file) }

// inRepo returns a path from the repository's root.
func (s state) inRepo(file string) (relative string, ok bool) {
	file = s.resolve(file)
	if file == repoDir {
		return ".", true
	}
	return strings.CutPrefix(file, repoDir+"/")
}

// repository answers questions about the files of a Context, which may have none.
type repository struct {
	files   fs.FS
	tracked func(string) bool
	made    map[string]bool // the files and folders that the job writes
	prefix  string          // where the job has configured its build to install
}

// usuallyTracked stands in for a repository whose files are not known.
const usuallyTracked = `go.mod go.sum go.work Cargo.toml Cargo.lock rust-toolchain rust-toolchain.toml package.json package-lock.json
	yarn.lock pnpm-lock.yaml tsconfig.json pyproject.toml setup.py setup.cfg tox.ini requirements.txt uv.lock poetry.lock Gemfile
	Gemfile.lock composer.json composer.lock pom.xml build.gradle build.gradle.kts gradle.properties mix.exs mix.lock Makefile
	CMakeLists.txt README.md CHANGELOG.md .gitignore`

// holdsTracked reports whether a path or a glob names a tracked file, or a folder that holds one.
func (r repository) holdsTracked(s state, pattern string) (found bool) {
	name, ok := s.inRepo(pattern)
	switch {
	case !ok || !isKnown(name):
		return false
	case r.files == nil:
		return cmdline.OneOf(name, usuallyTracked)
	}
	matches, _ := doublestar.Glob(r.files, name, doublestar.WithNoFollow()) // a bad pattern matches nothing
	for _, match := range matches {
		_ = fs.WalkDir(r.files, match, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && r.isTracked(file) {
				found = true
				return fs.SkipAll
			}
			return nil
		})
	}
	return found
}

func (r repository) isTracked(file string) bool { return r.tracked == nil || r.tracked(file) }

// isTrackedFile reports whether a path is a tracked file itself, and no folder.
func (r repository) isTrackedFile(s state, file string) bool {
	name, _ := s.inRepo(file)
	if r.files == nil {
		return cmdline.OneOf(name, usuallyTracked)
	}
	if strings.Contains(path.Base(name), "*") { // a loop's variable stands for the files of its glob
		return r.holdsTracked(s, file)
	}
	info, err := fs.Stat(r.files, name)
	return err == nil && !info.IsDir() && r.isTracked(name)
}

// mayBeTracked is holdsTracked for a file that is edited in place. Such a file exists, so in doubt it is tracked.
func (r repository) mayBeTracked(s state, pattern string) bool { return !r.isThrowaway(s, pattern) }

// isThrowaway reports whether a path is known to hold nothing tracked: it is in a temp folder, or the job makes it.
func (r repository) isThrowaway(s state, file string) bool {
	name, ok := s.inRepo(file)
	if !ok {
		return s.isScratch(file)
	}
	if name == "." || r.holdsTracked(s, file) {
		return false
	}
	if matchesAny("*.out *.log *.cov *.lcov *.coverprofile lcov.* coverage.*", path.Base(name)) {
		return true
	}
	if r.files != nil {
		if _, err := fs.Stat(r.files, name); err == nil {
			return true
		}
	}
	for ; name != "."; name = path.Dir(name) {
		place := repoDir + "/" + name
		if r.made[place] || cmdline.OneOf(path.Base(name), "build _build dist out target tmp coverage node_modules vendor venv .venv") {
			return !r.holdsTracked(s, place)
		}
	}
	return false
}

// lacksExecuteBit reports whether a path is a tracked file that chmod +x would change.
func (r repository) lacksExecuteBit(s state, file string) bool {
	if r.files == nil || !r.isTrackedFile(s, file) {
		return false
	}
	name, _ := s.inRepo(file)
	info, err := fs.Stat(r.files, name)
	return err == nil && info.Mode().Perm()&0o500 == 0o400 // some file systems give no modes
}
