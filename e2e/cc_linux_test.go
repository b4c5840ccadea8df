package e2e

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	mainSource    = ownProgram("cc/main.c")
	librarySource = ownProgram("cc/library.c")
)

// cc runs `cubist cc`, which must succeed and have nothing to say.
func (l *lab) cc(words ...string) string {
	l.Helper()
	o := l.must(append([]string{binary, "cc"}, words...)...)
	if o.stderr != "" {
		l.Errorf("cc %s says:\n%s", strings.Join(words, " "), o.stderr)
	}
	return o.stdout
}

func (l *lab) writeText(name, text string) {
	l.Helper()
	if err := os.WriteFile(l.path(name), []byte(text), 0o600); err != nil {
		l.Fatal(err)
	}
}

// wantInstrumented checks a build of the sources in testdata/cc, alone and measured.
func (l *lab) wantInstrumented(program string) {
	l.Helper()
	for _, command := range [][]string{{program}, measured(program)} {
		if got := l.must(command...).stdout; got != "10100\n" {
			l.Errorf("%v prints %q", command, got)
		}
	}
	l.profile("out").wantExactly("visits", map[string]float64{
		"app/main": 1, "app/main/twice": 100, "app/main/twice/scale": 100, "app/main/twice/inlined": 0,
	})
	rows := dump(l.T, l.path("out"), "region", "--metric", "visits")
	if !slices.ContainsFunc(rows, func(r record) bool { return r["region"] == "scale" && r["file"] == librarySource }) {
		l.Errorf("scale is not in %s: %v", librarySource, rows)
	}
}

func TestCompilersInstrument(t *testing.T) {
	for _, compiler := range []string{
		"gcc", "gcc -flto", "gcc -no-pie -fno-pie -fuse-ld=gold", "gcc -g -foptimize-sibling-calls", "clang",
		"clang -flto", openMPI.cc, mpich.cc, mpich.cc + " -cc=clang",
	} {
		t.Run(compiler, func(t *testing.T) {
			l, words := newLab(t), append(strings.Fields(compiler), "-O2", "-Werror")
			l.cc(append(words, "-c", mainSource, librarySource)...)
			l.cc(append(words, "main.o", "library.o", "-o", "app")...)
			l.wantInstrumented("./app")
		})
	}
}

func TestInstrumentedProgramNeedsNothingOfCubist(t *testing.T) {
	l := newLab(t)
	cache := t.TempDir()
	for _, link := range []string{"-static", "-pie"} {
		l.must("env", "CUBIST_CACHE="+cache, binary, "cc", "gcc", "-O2", link, mainSource, librarySource, "-o", "app")
		if err := os.RemoveAll(cache); err != nil {
			t.Fatal(err)
		}
		if got := l.must("env", "-i", "./app").stdout; got != "10100\n" {
			t.Errorf("with %s it prints %q", link, got)
		}
	}
	file, err := elf.Open(l.path("app"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if libraries, _ := file.ImportedLibraries(); !slices.Equal(libraries, []string{"libc.so.6"}) {
		t.Errorf("it needs %v", libraries)
	}
	l.wantInstrumented("./app")
}

func TestAloneAnInstrumentedProgramDisarmsItsHooks(t *testing.T) {
	const sum = "249999750000 "
	for _, compiler := range []string{"gcc", "gcc -Wl,--no-relax", "gcc -no-pie -fno-pie", "clang"} {
		l := newLab(t)
		l.cc(append(strings.Fields(compiler), "-O2", "-fopenmp", ownProgram("alone.c"), "-o", "app")...)
		l.wantPrinted(sum+"changed\n", "./app")
		l.wantPrinted(sum+"same\n", "./app", "forbidden")
		l.wantPrinted(sum+"same\n", measured("./app")...)
		l.profile("out").wantConstructs(map[string]float64{"scale": 1e6})
	}
}

func TestResponseFilesPartialLinksAndLanguages(t *testing.T) {
	l := newLab(t)
	l.writeText("inner", "-c '"+librarySource+"'")
	l.writeText("outer", `-O2 @inner -o "a library.o"`)
	l.cc("gcc", "@outer")
	l.cc("gcc", "-r", "a library.o", "-o", "partial.o")
	l.cc("gcc", "partial.o", "-o", "app", "-x", "c", mainSource)
	l.wantInstrumented("./app")
}

func TestQuestionsGetTheCompilersOwnAnswers(t *testing.T) {
	l := newLab(t)
	l.writeText("plain.h", "int f(void);\n")
	l.writeText("plain.s", "nop\n")
	l.writeText("broken.c", "int int;\n")
	for _, question := range []string{
		"gcc", "gcc --version", "gcc -v", "gcc -print-prog-name=ld", "gcc -c plain.h -o", "gcc plain.h",
		"gcc -c broken.c", "gcc -E -P plain.h", "gcc -MM plain.h", "clang --help", "clang -Werror -E -P plain.h",
		"clang -Werror -c plain.s", "clang -Werror -fsyntax-only plain.h",
		openMPI.cc + " -showme", mpich.cc + " -link-info",
	} {
		words := strings.Fields(question)
		want, got := l.try(words...), l.try(append([]string{binary, "cc"}, words...)...)
		if got.stdout != want.stdout || got.stderr != want.stderr || got.ExitCode() != want.ExitCode() {
			t.Errorf("%s gives %+v, want %+v", question, got, want)
		}
	}
}

func TestOtherTargetsAreLeftAlone(t *testing.T) {
	o := newLab(t).must(binary, "cc", "gcc", "-m32", "-S", "-o", "-", librarySource)
	if strings.Contains(o.stdout, "__fentry__") || !strings.Contains(o.stderr, "not instrumented") {
		t.Errorf("got %+v", o)
	}
}

func TestCMakeTakesAWrapper(t *testing.T) {
	l := newLab(t)
	wrapper := strings.TrimSpace(l.must(binary, "wrap", "-o", "bin", "gcc").stdout)
	l.must("cmake", "-S", filepath.Dir(mainSource), "-B", "build", "-DCMAKE_BUILD_TYPE=Release",
		"-DCMAKE_C_COMPILER="+wrapper, "-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--no-undefined")
	l.must("cmake", "--build", "build")
	l.wantInstrumented("build/app")
}
