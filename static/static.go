// Package static embeds the style sheets and scripts of the pages.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"sync"
)

// Files holds the assets. Those in a folder are loaded only by the page whose script is there.
//
//go:embed *.css *.js *.svg study timeline
var Files embed.FS

// Folder returns the path that the assets are served under. It changes with them, so browsers may keep them for good.
var Folder = sync.OnceValue(func() string {
	hash := sha256.New()
	for _, name := range append(Names("*.*"), Names("*/*")...) {
		content, _ := Files.ReadFile(name) // it was just listed
		hash.Write(content)
	}
	return fmt.Sprintf("/static/%x/", hash.Sum(nil)[:6])
})

// Names lists the assets that match a pattern.
func Names(pattern string) []string {
	names, _ := fs.Glob(Files, pattern) // patterns are constants
	return names
}

var importLine = regexp.MustCompile(`(?m)^(?:import|}).* "(\.[\w./-]+)";$`)

var modules sync.Map // by script, since every page asks

// Modules lists a script and all that it imports, however indirectly. The caller must not change the list.
func Modules(script string) []string {
	names, known := modules.Load(script)
	if !known {
		names, _ = modules.LoadOrStore(script, followImports(script))
	}
	return names.([]string)
}

func followImports(script string) []string {
	names := []string{script}
	for i := 0; i < len(names); i++ {
		content, _ := Files.ReadFile(names[i]) // the browser reports one that is missing
		for _, match := range importLine.FindAllSubmatch(content, -1) {
			if name := path.Join(path.Dir(names[i]), string(match[1])); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Sheets lists the style sheets of the page with this script.
func Sheets(script string) []string {
	if folder := path.Dir(script); folder != "." {
		return append(Names("*.css"), Names(folder+"/*.css")...)
	}
	return Names("*.css")
}
