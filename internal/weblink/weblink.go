// Package weblink makes the addresses of a forge's web pages. Each is "" on the local forge, which has none.
package weblink

import (
	"fmt"

	"github.com/slotkit/slotkit/forge"
)

// Issue is the page of a card.
func Issue(on forge.Info, card int) string { return page(on, "issues", card) }

// Pull is the page of a pull request.
func Pull(on forge.Info, number int) string {
	if on.Kind == "github" {
		return page(on, "pull", number)
	}
	return page(on, "pulls", number)
}

func page(on forge.Info, folder string, number int) string {
	if on.URL == "" || number == 0 {
		return ""
	}
	return fmt.Sprintf("%s/%s/%d", on.URL, folder, number)
}
