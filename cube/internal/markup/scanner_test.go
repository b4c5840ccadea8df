package markup

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for raw, want := range map[string]string{
		"a &amp;lt; b & c > d":        "a &lt; b & c > d",
		"&#34;&#x41;&#;&unknown;":     `"A&#;&unknown;`,
		"<![CDATA[a &amp; <b>]]>&gt;": "a &amp; <b>>",
		"caf\xe9":                     "café",
		"a\r\n\nb  c":                 "a b  c",
	} {
		if got := Decode([]byte(raw), false); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestScannerReadsWhatXMLParsersRefuse(t *testing.T) {
	s := NewScanner([]byte(`<?xml?><!-- <no> --><m kind=plus note='a>b'><code>1 < 2</code><skip><x/></skip></m>`))
	s.Next()
	got := []string{s.Attribute("kind"), s.Attribute("note")}
	s.Children("m", func() {
		if string(s.Name) == "code" {
			got = append(got, s.Code())
		} else {
			s.Skip()
		}
	})
	if joined := strings.Join(got, "|"); joined != "plus|a>b|1 < 2" || s.Err != nil || s.Next() {
		t.Errorf("got %q, %v", joined, s.Err)
	}
}

func FuzzScanner(f *testing.F) {
	f.Add(`<a b="1" c=d><e><![CDATA[</e>]]>&#x41;</e><!-- f --><g/></a>`)
	f.Fuzz(func(t *testing.T, input string) {
		s := NewScanner([]byte(input))
		for left := len(input); s.Next(); left = len(s.Rest()) {
			if len(s.Rest()) >= left {
				t.Fatal("the scanner does not advance")
			}
			if text := s.Attribute("b") + s.Text(); !utf8.ValidString(text) {
				t.Fatalf("%q is not UTF-8", text)
			}
		}
	})
}
