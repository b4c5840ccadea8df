package syntax

import (
	"reflect"
	"strings"
	"testing"
)

// marked writes each coloured token as ‹c:text›, where c is the first letter of its class.
func marked(lines [][]Token) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		for _, token := range line {
			if token.Class == "" {
				out.WriteString(token.Text)
			} else {
				out.WriteString("‹" + token.Class[:1] + ":" + token.Text + "›")
			}
		}
	}
	return out.String()
}

var examples = []struct{ file, text, want string }{
	{"a.c", `static int f(double x) { return x / 1.5e-3; }`, `‹k:static› ‹t:int› ‹f:f›(‹t:double› x) { ‹k:return› x / ‹n:1.5e-3›; }`},
	{"a.c", `puts("a \" // b"); // '`, `‹f:puts›(‹s:"a \" // b"›); ‹c:// '›`},
	{"a.c", "a /* b\n\nc */ '\"'", "a ‹c:/* b›\n\n‹c:c */› ‹s:'\"'›"},
	{"a.c", "x;\n  #pragma omp for \\\n nowait // c\ny", "x;\n‹d:  #pragma omp for \\›\n‹d: nowait ›‹c:// c›\ny"},
	{"a.c", `#include "a//b.h"`, `‹d:#include "a//b.h"›`},
	{"a.c", "\"open\nint /* open\nint", "‹s:\"open›\n‹t:int› ‹c:/* open›\n‹c:int›"},
	{"a.c", "new größe2", "new größe2"},
	{"a.C", "new T", "‹k:new› T"},
	{"a.cpp", "R\"x(a)\"\n)x\" + 1'000u", "‹s:R\"x(a)\"›\n‹s:)x\"› + ‹n:1'000u›"},
	{"a.cu", "__global__ void k() { threadIdx.x; }", "‹k:__global__› ‹t:void› ‹f:k›() { ‹k:threadIdx›.x; }"},
	{"a.F90", "REAL(8) :: u(n) = 1.d0 ! c", "‹t:REAL›(‹n:8›) :: u(n) = ‹n:1.d0› ‹c:! c›"},
	{"a.f90", "call step('it''s!', 2.0_dp)", "‹k:call› ‹f:step›(‹s:'it''s!'›, ‹n:2.0_dp›)"},
	{"a.f90", "if (1.eq.n) s = 'a&\n&b'", "‹k:if› (‹n:1›‹k:.eq.›n) s = ‹s:'a&›\n‹s:&b'›"},
	{"a.f90", "  !$OMP do\n!$acc loop\n!$ n = 1\n!$Id\n#ifdef A", "‹d:  !$OMP do›\n‹d:!$acc loop›\n‹d:!$ n = 1›\n‹c:!$Id›\n‹d:#ifdef A›"},
	{"a.f", "Call me\n* it's\nc$omp do\n!$omp do", "‹c:Call me›\n‹c:* it's›\n‹d:c$omp do›\n‹d:!$omp do›"},
	{"a.f", "   10 call f(a,\n     !  c) ! d", "   ‹n:10› ‹k:call› ‹f:f›(a,\n     !  c) ‹c:! d›"},
	{"a.py", "@jit\ndef f(x: int): # c\n  return a @ 0x1e+2", "‹d:@jit›\n‹k:def› ‹f:f›(x: ‹t:int›): ‹c:# c›\n  ‹k:return› a @ ‹n:0x1e›+‹n:2›"},
	{"a.py", "r\"\"\"a \"\n# b\"\"\" if '' else f'{x}'", "‹s:r\"\"\"a \"›\n‹s:# b\"\"\"› ‹k:if› ‹s:''› ‹k:else› ‹s:f'{x}'›"},
	{"notes.txt", "int x; // 1\n\n2", "int x; // 1\n\n2"},
	{"a.c", "// caf\xe9\nint", "‹c:// caf\uFFFD›\n‹t:int›"},
	{"a.c", "a\rb", "a\rb"},
}

func TestHighlight(t *testing.T) {
	for _, test := range examples {
		if got := marked(Highlight(test.file, test.text)); got != test.want {
			t.Errorf("%s:\n got %q\nwant %q", test.file, got, test.want)
		}
	}
}

func TestWindowsTextGivesTheSameLines(t *testing.T) {
	for _, test := range examples {
		windows := "\uFEFF" + strings.ReplaceAll(test.text+"\n", "\n", "\r\n")
		if got, want := Highlight(test.file, windows), Highlight(test.file, test.text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", test.file, got, want)
		}
	}
}

func TestLineCount(t *testing.T) {
	for text, want := range map[string]int{"": 0, "\n": 1, "a": 1, "a\n": 1, "a\n\n": 2, "\n\na": 3} {
		if got := len(Highlight("a.c", text)); got != want {
			t.Errorf("%q has %d lines, want %d", text, got, want)
		}
	}
}

func TestTextPastTheTimeLimitStaysPlain(t *testing.T) {
	if got := marked([][]Token{classify("a.c", "int x; // c", 0)}); got != "int x; // c" {
		t.Errorf("got %q", got)
	}
}

func FuzzHighlightKeepsTheText(f *testing.F) {
	for _, test := range examples {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := marked(Highlight("plain", text))
		for _, file := range []string{"a.cpp", "a.f", "a.f90", "a.py"} {
			lines := Highlight(file, text)
			for _, line := range lines {
				for i := range line {
					line[i].Class = ""
				}
			}
			if got := marked(lines); got != want {
				t.Errorf("%s: got %q, want %q", file, got, want)
			}
		}
	})
}

func BenchmarkHighlight20000Lines(b *testing.B) {
	for file, twoLines := range map[string]string{
		"a.cpp": "  for (int i = 1; i < n - 1; i++) // sweep\n    next[i] = 0.25 * fabs(u[i - 1] + u[i + 1]);\n",
		"a.f":   "      do i = 2, n - 1 ! sweep\n        next(i) = 0.25d0 * abs(u(i - 1) + u(i + 1))\n",
		"a.py":  "for i in range(1, n - 1):  # sweep\n    next[i] = 0.25 * abs(u[i - 1] + u[i + 1])\n",
	} {
		text := strings.Repeat(twoLines, 10_000)
		b.Run(file, func(b *testing.B) {
			for b.Loop() {
				Highlight(file, text)
			}
		})
	}
}
