package cubepl

import (
	"regexp"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// A pattern is a regular expression. It is compiled on first use, since most of a specification's never are.
type pattern struct {
	text string
	once sync.Once
	// linear is set if the pattern can be matched in linear time. Lookahead and backreferences need backtracking.
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
	err          error
}

func newPattern(text string) *pattern { return &pattern{text: text} }

func (p *pattern) compile() error {
	p.once.Do(func() {
		if p.linear, p.err = regexp.Compile(p.text); p.err == nil {
			return
		}
		if backtracking, err := regexp2.Compile(p.text, regexp2.ECMAScript); err == nil {
			p.backtracking, p.err, backtracking.MatchTimeout = backtracking, nil, maxMatchTime
		}
	})
	return p.err
}

// matches searches text for the pattern, and charges the machine for it. A pattern that does not compile never matches.
func (m *machine) matches(n *node, text string) bool {
	p := n.pattern
	switch {
	case m.err != nil || p.compile() != nil:
		return false
	case p.linear != nil:
		m.charge(n, len(text)*len(p.text)/1024)
		return p.linear.MatchString(text)
	}
	start := time.Now()
	found, err := p.backtracking.MatchString(text)
	if err != nil {
		m.fail(n, "the pattern takes too long to match %.40q", text)
	}
	if spent := time.Since(start); spent > time.Millisecond { // less than that may be no more than a busy machine
		m.backtracked += spent
	}
	if m.backtracked > 10*maxMatchTime {
		m.fail(n, "the pattern takes too long to match")
	}
	return found
}
