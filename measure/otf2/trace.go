// Package otf2 reads and writes traces in the Open Trace Format 2, versions 1.0 to 3.x.
//
// Open reads the definitions. Each location's events then stream from a Reader, with mapping tables and clock offsets
// applied. No file stays open between calls, so any number of locations can be read at once and nothing needs closing.
package otf2

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Extension ends the name of a trace's anchor file.
const Extension = ".otf2"

// A Trace is an archive whose definitions have been read. It is safe for concurrent use.
type Trace struct {
	Definitions
	Anchor  string   // The path of the anchor file.
	Version [3]uint8 // Of the library that wrote it.
	Damage  error    // Why some definitions are missing, if they are.

	eventChunk, definitionChunk int64

	plainRegions []int32 // The table of a location that has none.

	numbers   [spaces]numbering
	worlds    [256][]LocationID // The members of each paradigm's CommLocations group.
	locals    []local
	tables    sync.Map // Mapping tables by their bytes, since most locations have the same.
	firstSide sync.Map // For each inter-communicator, the processes of its first group.
}

// ErrNoTrace is Find's error for a directory without an anchor.
var ErrNoTrace = errors.New("no " + Extension + " file is in this directory")

// Find gives the anchor file that path names: itself, or the one in that directory.
func Find(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return path, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return "", err
	}
	var anchors []string
	for _, entry := range entries {
		if entry.Name() == "traces"+Extension {
			return filepath.Join(path, entry.Name()), nil
		}
		if filepath.Ext(entry.Name()) == Extension && !entry.IsDir() {
			anchors = append(anchors, entry.Name())
		}
	}
	switch len(anchors) {
	case 0:
		return "", fmt.Errorf("%s: %w", path, ErrNoTrace)
	case 1:
		return filepath.Join(path, anchors[0]), nil
	default:
		return "", fmt.Errorf("%s holds several traces; name one of %s", path, strings.Join(anchors, ", "))
	}
}

// Open reads the definitions of the trace with this anchor file, or in this directory.
func Open(path string) (*Trace, error) {
	anchor, err := Find(path)
	if err != nil {
		return nil, err
	}
	t := &Trace{Anchor: anchor}
	if err := t.readAnchor(); err != nil {
		return nil, err
	}
	if err := t.readDefinitions(); err != nil {
		return nil, err
	}
	for number := range t.numbers[regionSpace] {
		t.plainRegions = append(t.plainRegions, t.numbers[regionSpace].id(uint64(number)))
	}
	t.locals = make([]local, len(t.Locations))
	return t, nil
}

// Each calls visit with a reader of every location, on at most so many goroutines, until one fails or ctx ends.
// What a reader's Err says is for visit to judge.
func (t *Trace) Each(ctx context.Context, workers int, visit func(*Reader) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(workers, 1))
	for id := 0; id < len(t.Locations) && running.Err() == nil; id++ {
		group.Go(func() error {
			r := t.ReadWhole(LocationID(id))
			defer r.Release()
			return visit(r)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Size is the number of bytes of a location's events, which a Position's Offset approaches. It is 0 without a file.
func (t *Trace) Size(id LocationID) int64 {
	info, err := os.Stat(EventFile(t.Anchor, t.Locations[id].Number))
	if err != nil {
		return 0
	}
	return info.Size()
}

// EventFile is the path of the events of the location with this number.
func EventFile(anchor string, number uint64) string { return locationFile(anchor, number, ".evt") }

// DefinitionFile is the path of the global definitions.
func DefinitionFile(anchor string) string { return Folder(anchor) + ".def" }

// Folder is the directory of the locations' files.
func Folder(anchor string) string { return strings.TrimSuffix(anchor, filepath.Ext(anchor)) }

func locationFile(anchor string, number uint64, extension string) string {
	return Folder(anchor) + string(filepath.Separator) + strconv.FormatUint(number, 10) + extension
}
