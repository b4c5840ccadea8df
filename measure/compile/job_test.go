package compile

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestReadJob(t *testing.T) {
	for line, want := range map[string]string{
		"--version":                          "",
		"-o a.c -I b.c":                      "",
		"a.c -o":                             "",
		"a.c":                                "source link",
		"-c a.F90 -J modules":                "source",
		"-MD -MF a.d -c a.cpp -ggdb3":        "source debug",
		"-gz -gsplit-dwarf -S a.c":           "source",
		"-E -":                               "source",
		"a.o -lm":                            "link",
		"-x c++-header all":                  "source",
		"-xassembler a.c -c":                 "",
		"-x c a.txt -x none b.o":             "source link",
		"-m32 -m64 a.o":                      "link",
		"--target=aarch64-linux-gnu a.o":     "link foreign",
		"--target=x86_64-pc-linux-gnu a.o":   "link",
		"-target x86_64-w64-windows-gnu a.o": "link foreign",
	} {
		j, got := readJob(strings.Fields(line)), []string{}
		for i, holds := range []bool{j.hasSource, j.links(), j.hasDebugLevel, j.otherTarget} {
			if holds {
				got = append(got, []string{"source", "link", "debug", "foreign"}[i])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s is %v, want %s", line, got, want)
		}
	}
}

func TestResponseFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"words": "a\\ b 'c \"d' \"\"\n\te''f @missing", "itself": "@itself"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"a b", `c "d`, "", "ef", "@missing", "@.", "@itself"}
	if got := expand([]string{"@words", "@.", "@itself"}); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add(`-x c 'a b' -target "x" \-o`)
	f.Fuzz(func(t *testing.T, text string) {
		words, quoted := splitWords(text), ""
		if j := readJob(words); (j.hasSource || j.links()) && !j.hasInput {
			t.Errorf("%q is %+v", words, j)
		}
		for _, word := range words {
			quoted += `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `" `
		}
		if again := splitWords(quoted); !slices.Equal(again, words) {
			t.Errorf("%q comes back as %q", words, again)
		}
	})
}
