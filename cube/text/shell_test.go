package text_test

import (
	"testing"

	"cubist/cube/text"
)

func TestShellWordsAreQuotedOnlyWhereNeeded(t *testing.T) {
	for path, want := range map[string]string{
		"runs/heat-2.cubex": "runs/heat-2.cubex", "": "''", "a b": "'a b'", "it's": `'it'\''s'`, "$(x)": "'$(x)'",
		"-o": "./-o", "~": "'~'", "a=b": "'a=b'", "a\n": "'a\n'",
	} {
		if got := text.ShellPath(path); got != want {
			t.Errorf("%q becomes %s, want %s", path, got, want)
		}
	}
}
