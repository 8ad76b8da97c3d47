package page

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	joiner       = '\u200d'
	textStyle    = '\ufe0e'
	emojiStyle   = '\ufe0f'
	brailleBlank = '\u2800'
)

// escapeInvisible replaces invisible characters with their code points, so that a person sees all that a program would
// read.
func escapeInvisible(text string) string {
	var out strings.Builder
	runes := []rune(text)
	for i, r := range runes {
		if isInvisible(r) && !isInEmoji(runes, i) {
			fmt.Fprintf(&out, "‹%U›", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isInvisible(r rune) bool {
	if r == '\n' || r == '\t' || r == ' ' {
		return false
	}
	return r == brailleBlank || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isInEmoji reports whether a character only shapes the symbol before it, or joins it to the next.
func isInEmoji(runes []rune, at int) bool {
	isSymbol := func(i int) bool {
		return i >= 0 && i < len(runes) && runes[i] > unicode.MaxLatin1 && unicode.IsSymbol(runes[i])
	}
	switch runes[at] {
	case textStyle, emojiStyle:
		return isSymbol(at - 1)
	case joiner:
		return isSymbol(at+1) && (isSymbol(at-1) || isSymbol(at-2) && runes[at-1] == emojiStyle)
	}
	return false
}
