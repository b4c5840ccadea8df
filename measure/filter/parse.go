package filter

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// The keywords.
const (
	filesBegin   = "SCOREP_FILE_NAMES_BEGIN"
	filesEnd     = "SCOREP_FILE_NAMES_END"
	regionsBegin = "SCOREP_REGION_NAMES_BEGIN"
	regionsEnd   = "SCOREP_REGION_NAMES_END"
	exclude      = "EXCLUDE"
	include      = "INCLUDE"
	mangled      = "MANGLED"
	demangled    = "DEMANGLED"
)

// Read returns the filter in a file, and the file's text.
func Read(path string) (*Filter, []byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("filter: %w", err)
	}
	f, err := Parse(string(text))
	if err != nil {
		return nil, nil, fmt.Errorf("%s, %w", path, err)
	}
	return f, text, nil
}

// Parse reads a filter in Score-P's syntax. An error names its line.
func Parse(text string) (*Filter, error) {
	var p parser
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := p.line(strings.TrimRight(line, "\r\n")); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	return &p.Filter, nil
}

type parser struct {
	Filter
	block *rules // nil between blocks
	next  *rule  // what a pattern would mean; nil before the block's first EXCLUDE or INCLUDE
}

func (p *parser) line(text string) error {
	for {
		if text = strings.TrimLeft(text, " \t"); text == "" || text[0] == '#' {
			return nil
		}
		end := 0
		for ; end < len(text) && !strings.Contains(" \t#", text[end:end+1]); end++ {
			if text[end] == '\\' {
				end++
			}
		}
		if end > len(text) {
			return errors.New("a backslash cannot end a line")
		}
		if err := p.token(text[:end]); err != nil {
			return err
		}
		text = text[end:]
	}
}

func (p *parser) token(word string) error {
	named := &p.regions
	if word == filesBegin || word == filesEnd {
		named = &p.files
	}
	switch {
	case word == filesBegin || word == regionsBegin:
		if p.block != nil {
			return fmt.Errorf("%s is inside another block", word)
		}
		p.block = named
	case word == filesEnd || word == regionsEnd:
		if p.block != named {
			return fmt.Errorf("%s ends a block that has not begun", word)
		}
		p.block, p.next = nil, nil
	case p.block == nil:
		return fmt.Errorf("%.60q needs %s or %s before it", word, regionsBegin, filesBegin)
	case word == exclude || word == include:
		p.next = &rule{excludes: word == exclude}
	case p.next == nil:
		return fmt.Errorf("%.60q needs %s or %s before it", word, exclude, include)
	case word == mangled || word == demangled:
		if p.block != &p.regions {
			return fmt.Errorf("%s applies only to region names", word)
		}
		p.next.mangled = word == mangled
	default:
		p.next.pattern = word
		*p.block = append(*p.block, *p.next)
	}
	return nil
}
