package cli

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestBashCompletesCommandsFlagsAndValues(t *testing.T) {
	t.Parallel()
	folder := testrig.New(t).At(t.TempDir())
	// The first function is bash-completion's, which not every machine has.
	const script = `_get_comp_words_by_ref() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${words[cword]} prev=${words[cword-1]}; }
		eval "$("$0" completion bash)"
		COMP_WORDS=("$0" "$@") COMP_CWORD=$# COMP_TYPE=37
		__start_slotkit 2>/dev/null
		echo "${COMPREPLY[@]}"`
	for typed, want := range map[string]string{"doc": "doctor", "card rev": "revert revoke", "init --dry": "--dry-run", "init --forge git": "github gitea"} {
		testrig.Equal(t, folder.OK("bash", append([]string{"-c", script, testrig.Binary(t)}, strings.Fields(typed)...)...), want)
	}
}
