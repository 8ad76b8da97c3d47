package feedback

import (
	"regexp"
	"strings"
	"sync"
)

// A text is a courtesy only if all of it is made of these phrases. Any other word may be a wish, and costs a round.
const (
	thanks = `(?:many |big )?(?:thanks|thank you|thx|ty|cheers)(?: (?:a lot|so much|very much|again|all))?` +
		`(?: for (?:(?:the|this|that|your)(?: quick| fast)?(?: (?:fix|fixes|change|changes|update|work|pr|reply|answer|explanation))?` +
		`|(?:fixing|doing|updating|explaining|handling)(?: (?:this|that|it))?))?`
	praise = `(?:very |really )?(?:nice|great|good|awesome|perfect|excellent|cool|neat|lovely)(?: (?:work|job|one|catch|stuff))?` +
		`|well done|(?:that )?makes sense|got it|love it|[🙏🎉👏🙌💯✨🔥❤😀😄😊🙂]|:(?:pray|tada|clap|heart|smile):|:-?\)`
	goAhead = `lgtm|sgtm|(?:this |that |it |all )?looks (?:good|great|fine)(?: to me)?(?: now)?|all good|ship it|go ahead|approved?` +
		`|(?:good|ready|ok|okay|fine) to (?:go|merge|land)|(?:please )?(?:merge|land) (?:it|this)|ok|okay|\+1` +
		`|[👍✅🚀🚢👌]|:(?:\+1|thumbsup|shipit|ship|rocket|white_check_mark):`
	mention = `@[\w./-]+`
	// gap also takes the code points that colour an emoji.
	gap = `[\s.,!;*_\-–—\x{FE0F}\x{1F3FB}-\x{1F3FF}]*`

	// maxCourtesy is in bytes.
	maxCourtesy = 200
)

var (
	courtesyPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^` + gap + `(?:(?:` + strings.Join([]string{thanks, praise, goAhead, mention}, "|") + `)` + gap + `)*$`)
	})
	goAheadPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\w@./-])(?:` + goAhead + `)`) })
)

// isCourtesy reports whether a text is empty, or only thanks, praises or agrees.
func isCourtesy(s string) bool {
	return len(s) <= maxCourtesy && courtesyPattern().MatchString(strings.ToLower(s))
}

// isGoAhead reports whether a text is a courtesy that lets a pull request land. Thanks alone do not.
func isGoAhead(s string) bool {
	return isCourtesy(s) && goAheadPattern().MatchString(strings.ToLower(s))
}
