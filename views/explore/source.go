package explore

import (
	"errors"
	"fmt"

	"cubist/cube"
	"cubist/views/syntax"
	"cubist/views/view"
)

// A Line is a line of source text.
type Line struct {
	Number int
	Tokens []syntax.Token
	Inside bool    // of the current region
	Value  Reading // of the calls that the current call makes from here, and of its samples
}

type sourceFile struct {
	named string // as the profile has it
	path  string
	lines [][]syntax.Token
	err   error
}

// listing returns the file of the current call and the lines of its region. A library function has no source, so
// then it is the place that calls it.
func (s *Session) listing(call cube.ID) (file *sourceFile, begin, end int) {
	calls := &s.e.Calls
	region := &s.e.Regions[calls.Region[call]]
	path, begin, end := region.File, region.Begin, max(region.Begin, region.End)
	site := calls.Sites[call]
	if isSampledLine(calls, call) || begin <= 0 && site != nil && site.Line > 0 && site.File != "" {
		path, begin, end = site.File, site.Line, site.Line
	}
	for up := calls.Parent[call]; begin <= 0 && up != cube.None; up = calls.Parent[up] {
		if caller := &s.e.Regions[calls.Region[up]]; caller.Begin > 0 {
			path, begin, end = caller.File, caller.Begin, max(caller.Begin, caller.End)
		}
	}
	if path == "" {
		return &sourceFile{err: errors.New("the profile does not say where " + s.callName(call) + " is defined")}, 0, 0
	}
	return s.remember("source", func() *sourceFile {
		shownPath, text, err := s.around.Source(path)
		return &sourceFile{path, shownPath, syntax.Highlight(path, text), err}
	}, path), begin, end
}

func (s *Session) renderSource(p *Pane, l lens) {
	call := s.current(view.Calls)
	if call == cube.None {
		return
	}
	file, begin, end := s.listing(call)
	if file.err != nil {
		p.Message = Sentence(file.err)
		return
	}
	const lead = 3 // lines above the region
	viewport := &s.screen.Panes[view.Calls]
	if s.follow[view.Calls] {
		viewport.Top, p.Scrolled = max(0, begin-1-lead), true
	}
	p.Caption = fmt.Sprintf("%s:%d", file.path, max(1, begin))
	p.Window = s.window(view.Calls, len(file.lines))
	values := s.valuesByLine(call, file.named, l)
	for i := p.First; i < p.End; i++ {
		p.Lines = append(p.Lines, Line{i + 1, file.lines[i], i+1 >= begin && i+1 <= end, values[i+1]})
	}
}

// isSampledLine reports whether a call path stands for the samples on one line of its parent.
func isSampledLine(calls *cube.Calls, call cube.ID) bool {
	site := calls.Sites[call]
	return site != nil && site.Line > 0 && len(site.Parameters) == 1 && site.Parameters[0].Key == "line" &&
		calls.Parent[call] != cube.None
}

// valuesByLine returns the values of a file's lines below a call: of its children by the line that they are called
// from, and of all samples. A sampled line is shown among the others of its function.
func (s *Session) valuesByLine(call cube.ID, file string, l lens) map[int]Reading {
	calls, g, byCall := &s.e.Calls, s.gauge(view.Calls, l), s.byCall()()
	if byCall == nil || len(calls.Sites) == 0 {
		return nil
	}
	if isSampledLine(calls, call) {
		call = calls.Parent[call]
	}
	onLine := map[int][]cube.ID{}
	for below := call + 1; below < calls.End[call]; below++ {
		site := calls.Sites[below]
		if site != nil && site.File == file && (calls.Parent[below] == call || isSampledLine(calls, below)) {
			onLine[site.Line] = append(onLine[site.Line], below)
		}
	}
	values := map[int]Reading{}
	for line, roots := range onLine {
		values[line] = g.read(call, value{s.sum(byCall, calls.Whole(cube.Scope{Roots: roots})), 0})
	}
	return values
}
