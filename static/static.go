// Package static embeds the style sheets and scripts of the pages.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"sync"
)

// Files holds the assets.
//
//go:embed *.css *.js *.svg
var Files embed.FS

// Folder returns the path that the assets are served under. It changes with them, so browsers may keep them for good.
var Folder = sync.OnceValue(func() string {
	hash := sha256.New()
	for _, name := range Names("*") {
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
