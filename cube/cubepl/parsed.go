package cubepl

import (
	"strings"
	"sync"
)

// maxParsedBytes bounds the text whose programs are kept.
const maxParsedBytes = 256 << 10

// recent has the programs last parsed, which nothing changes. Each state of a running experiment is remapped by the same text,
// as are most runs of a library.
var recent = struct {
	sync.Mutex
	programs map[source]*program
	bytes    int
}{programs: map[source]*program{}}

func parseOnce(s source) (*program, *Error) {
	recent.Lock()
	p := recent.programs[s]
	recent.Unlock()
	if p != nil {
		return p, nil
	}
	s.metric, s.text = strings.Clone(s.metric), strings.Clone(s.text) // or they might keep a whole anchor alive
	p, err := parse(s)
	if size := len(s.metric) + len(s.text); err == nil && size <= maxParsedBytes {
		recent.Lock()
		defer recent.Unlock()
		if recent.bytes += size; recent.bytes > maxParsedBytes {
			clear(recent.programs)
			recent.bytes = size
		}
		recent.programs[s] = p
	}
	return p, err
}
