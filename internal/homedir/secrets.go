// Package homedir knows where a developer's tools keep their tokens and their caches, for a sandbox that must hide
// the first and open the second.
package homedir

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// TokenVariables returns the variables that can hold a forge's token.
func TokenVariables() []string {
	return []string{
		"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
		"GITEA_TOKEN", "GITEA_SERVER_TOKEN", "FORGEJO_TOKEN",
	}
}

// TokenFiles returns the files in which gh, tea, git and curl keep logins. They need not exist. A file's usual place
// is listed also where a variable has moved it, since an older login may lie there.
func TokenFiles() []string {
	home, _ := os.UserHomeDir()
	native, _ := os.UserConfigDir()
	files := []string{
		filepath.Join(os.Getenv("GH_CONFIG_DIR"), "hosts.yml"),
		filepath.Join(home, ".tea", "tea.yml"),
		filepath.Join(home, ".git-credentials"),
		filepath.Join(home, ".netrc"),
		os.Getenv("NETRC"),
	}
	for _, config := range []string{filepath.Join(home, ".config"), cmp.Or(os.Getenv("XDG_CONFIG_HOME"), native)} {
		files = append(files,
			filepath.Join(config, "gh", "hosts.yml"),
			filepath.Join(config, "tea", "config.yml"),
			filepath.Join(config, "git", "credentials"))
	}
	return absoluteOnce(files)
}

// absoluteOnce sorts paths, and drops repeats and those that an unset variable has left relative.
func absoluteOnce(paths []string) []string {
	paths = slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
	slices.Sort(paths)
	return slices.Compact(paths)
}

// KeyFolders returns the folders in which ssh, GnuPG and the large clouds keep keys. They need not exist.
func KeyFolders() []string {
	home, _ := os.UserHomeDir()
	folders := []string{os.Getenv("GNUPGHOME")}
	for _, name := range []string{".ssh", ".gnupg", ".aws", ".azure", ".config/gcloud"} {
		folders = append(folders, filepath.Join(home, name))
	}
	return absoluteOnce(folders)
}
