package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the top-level folders so that each may import only those after it.
var layers = []string{"e2e", "cmd", "server", "views", "static", "measure", "cube", "arrow"}

// strangers has what a folder must know nothing of, apart from the layers above it.
var strangers = map[string][]string{
	"views":   {"net/http", "os"},
	"measure": {"github.com/a-h/templ", "html/template"},
	"cube":    {"net/http", "github.com/a-h/templ", "C"},
	"arrow":   {"net/http", "github.com/a-h/templ", "C"},
}

func layerOf(importPath string) (folder string, own bool) {
	rest, own := strings.CutPrefix(importPath, "cubist/")
	folder, _, _ = strings.Cut(rest, "/")
	return folder, own
}

func TestImportsPointDown(t *testing.T) {
	list, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "cubist/...").Output()
	if err != nil || !strings.Contains(string(list), "cubist/cube ") {
		t.Fatalf("go list: %v\n%s", err, list)
	}
	for line := range strings.Lines(string(list)) {
		paths := strings.Fields(line)
		from, _ := layerOf(paths[0])
		if !slices.Contains(layers, from) && from != "node_modules" {
			t.Errorf("%s is in none of the layers", paths[0])
		}
		for _, imported := range paths[1:] {
			to, own := layerOf(imported)
			if own && slices.Index(layers, to) < slices.Index(layers, from) || slices.Contains(strangers[from], imported) {
				t.Errorf("%s must not import %s", paths[0], imported)
			}
		}
	}
}
