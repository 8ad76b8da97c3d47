package git

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var storeHelper = regexp.MustCompile(`store\s+--file[= ]\s*("[^"]+"|'[^']+'|\S+)`)

// CredentialStores returns the files that a credential.helper of `store --file FILE` keeps passwords in.
func (r *Repo) CredentialStores(ctx context.Context) (files []string) {
	helpers, _ := r.Run(ctx, "config", "--get-regexp", `^credential\.(.*\.)?helper$`) // it fails where there is none
	for _, match := range storeHelper.FindAllStringSubmatch(helpers, -1) {
		file := strings.Trim(match[1], `"'`)
		for _, home := range []string{"~/", "$HOME/"} {
			if rest, ok := strings.CutPrefix(file, home); ok {
				file = filepath.Join(os.Getenv("HOME"), rest)
			}
		}
		if filepath.IsAbs(file) {
			files = append(files, file)
		}
	}
	return files
}
