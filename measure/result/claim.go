package result

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cubist/cube/load"
	"cubist/cube/pieces"
)

// Claim returns the first of a name and its numbered variants that is free or belongs to the run with a mark. All
// ranks get the same answer without talking to each other, since making a link is atomic on network file systems too.
func Claim(name, mark string) (string, error) {
	for n := 1; ; n++ {
		dir := filepath.Clean(name)
		if n > 1 {
			dir = fmt.Sprintf("%s-%d", dir, n)
		}
		link := filepath.Join(dir, pieces.Folder, ".run")
		if owner, _ := os.Readlink(link); owner == mark { // all that most ranks ask of the file system
			return dir, nil
		}
		entries, _ := os.ReadDir(dir)
		isTrace := func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == ".otf2" }
		// Pieces are guarded by the link, which another rank may be about to make.
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == pieces.Folder })
		if load.Profile.Reports(entries) == nil && !slices.ContainsFunc(entries, isTrace) {
			err := os.MkdirAll(filepath.Dir(link), 0o777)
			if err == nil {
				err = os.Symlink(mark, link)
			}
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return "", load.Plain(err)
			}
		}
		if owner, _ := os.Readlink(link); owner == mark {
			return dir, nil
		}
	}
}
