package load_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/cube/load"
)

// directory makes a directory of empty files.
func directory(t *testing.T, names string) string {
	t.Helper()
	dir := t.TempDir()
	for name := range strings.FieldsSeq(names) {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestReportsOfADirectory(t *testing.T) {
	for names, want := range map[string]string{
		"a.cubex profile.cubex scout.cubex .hidden.cubex notes": "scout.cubex profile.cubex a.cubex",
		"profile.0.0.0 profile.1.0.0":                           ".",
		"profile.0.0.0 exported.cubex":                          ". exported.cubex",
		"profile.0.0.0 profile.cubex":                           "profile.cubex",
		"MULTI__TIME/profile.0.0.0":                             ".",
		"a.cube tauprofile.xml.gz pom.xml":                      "tauprofile.xml.gz a.cube",
		"profile.a.b.c profile.1.0 MULTI__file":                 "",
	} {
		entries, err := os.ReadDir(directory(t, names))
		if got := strings.Join(load.WaitStates.Reports(entries), " "); got != want || err != nil {
			t.Errorf("%s: got %q, want %q: %v", names, got, want, err)
		}
	}
}

func TestCommandsReadTheMeasuredProfile(t *testing.T) {
	for names, want := range map[string]string{
		"profile.cubex scout.cubex": "profile.cubex", "only.cube.gz": "only.cube.gz", "profile.0.0.0 a.cubex": ".",
	} {
		dir := directory(t, names)
		if got, err := load.Profile.Resolve(dir); got != filepath.Join(dir, want) || err != nil {
			t.Errorf("%s: got %q, want %q: %v", names, got, want, err)
		}
	}
}

func TestADirectoryWithoutAProfileSaysWhatItHolds(t *testing.T) {
	for names, want := range map[string]string{
		"":                       "is empty; it needs a .cubex",
		"traces.otf2 scorep.cfg": "an OTF2 trace (traces.otf2)",
		"tautrace.0.0.0.trc":     "TAU_PROFILE=1",
		"run.ppk":                "paraprof --dump",
		"dump.0.0.0":             "intermediate dumps",
		"a b c d e":              "holds a, b, c and 2 more, but no profile; it needs a .cubex",
		"run/profile.0.0.0":      "other experiments",
		"a.cubex b.cubex":        "holds 2 profiles; name one, such as a.cubex",
	} {
		dir := directory(t, names)
		_, err := load.Open(dir)
		if err == nil || !strings.HasPrefix(err.Error(), dir+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", names, err, want)
		}
	}
}
