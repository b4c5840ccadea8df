// Package redact takes out of an experiment what its owner may not want others to see.
package redact

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cubist/cube"
)

// Reveal says what is left in. Its zero value leaves in the least.
type Reveal struct {
	Source   bool `json:"source"`   // the text of source files, which is no part of an experiment
	Commands bool `json:"commands"` // command lines
	Homes    bool `json:"homes"`    // home directories, and the user names in them
	Notes    bool `json:"notes"`    // what viewers have written about it, which is no part of it either
}

// Everything leaves nothing out.
var Everything = Reveal{Source: true, Commands: true, Homes: true, Notes: true}

// Parse returns what some words reveal. They are the names that JSON has.
func Parse(words ...string) (r Reveal, err error) {
	fields := map[string]*bool{"source": &r.Source, "commands": &r.Commands, "homes": &r.Homes, "notes": &r.Notes}
	for _, word := range words {
		if fields[word] == nil {
			return Reveal{}, fmt.Errorf("cannot reveal %.40q; there are source, commands and homes", word)
		}
		*fields[word] = true
	}
	return r, nil
}

// And returns what both reveal.
func (r Reveal) And(other Reveal) Reveal {
	return Reveal{r.Source && other.Source, r.Commands && other.Commands, r.Homes && other.Homes, r.Notes && other.Notes}
}

// LeftOut stands for the value of an attribute that is not revealed.
const LeftOut = "(left out)"

var (
	commandKey = regexp.MustCompile(`(?i)command|cmd|argument|\bargv?s?\b`)
	userKey    = regexp.MustCompile(`(?i)^(user|user ?name|logname|owner)$`)
)

// home matches a path as far as the user's name. Sites put homes below a mount point, and some sort them by initial or
// into groups. The first submatch is what comes before the path.
var home = sync.OnceValue(func() *regexp.Regexp {
	const (
		name, slash = `[^/\\\s:;,"'=()\[\]{}<>]+`, `[/\\]+`
		below       = `(?:` + slash + name + `)*?` + slash + `(?:\w*home\d*|home[a-z])`
		atTop       = slash + `(?:Users|users?|u\d?)`
		groups      = `(?:(?:[a-z]|\d\w|\d+|j?users?)` + slash + `)*`
	)
	pattern := `(?:[A-Za-z]:)?(?:` + atTop + `|` + below + `)` + slash + groups + name
	if own, _ := os.UserHomeDir(); len(own) > 1 {
		pattern = regexp.QuoteMeta(own) + `\b|` + pattern
	}
	return regexp.MustCompile(`(^|[\s:;,"'=(\[{<>@]|-[A-Za-z])(?:` + pattern + `)`)
})

// Text puts ~ in place of each home directory, unless those are revealed.
func (r Reveal) Text(text string) string {
	if r.Homes || !strings.ContainsAny(text, `/\`) {
		return text
	}
	return home().ReplaceAllString(text, "$1~")
}

// Attrs returns run metadata without what is not revealed.
func (r Reveal) Attrs(attrs cube.Attrs) cube.Attrs { return newEditor(r).attrs(attrs) }

// Experiment returns an experiment without what is not revealed. It has the same IDs and shares the values, so it is
// good for as long as the original is open, and is not closed itself.
func (r Reveal) Experiment(e *cube.Experiment) *cube.Experiment {
	edit, c := newEditor(r), *e
	c.Storage, c.Attrs, c.Spec = nil, edit.attrs(e.Attrs), edit.text(e.Spec)
	c.Mirrors = edited(e.Mirrors, func(mirror *string) { edit.texts(mirror) })
	c.Regions = edited(e.Regions, func(region *cube.Region) {
		edit.texts(&region.Name, &region.MangledName, &region.File, &region.URL, &region.Description)
		region.Attrs = edit.attrs(region.Attrs)
		if region.Role == "artificial" && !r.Commands { // a trace names the program's region by its command line
			region.MangledName = region.Name
		}
	})
	c.Metrics.List = edited(e.Metrics.List, func(metric **cube.Metric) { *metric = edit.metric(*metric) })
	c.Calls.Sites = maps.Clone(e.Calls.Sites)
	for call, site := range c.Calls.Sites {
		c.Calls.Sites[call] = &cube.CallSite{
			File: edit.text(site.File), Line: site.Line, Attrs: edit.attrs(site.Attrs),
			Parameters: edited(site.Parameters, func(p *cube.Parameter) { edit.texts(&p.Value) }),
		}
	}
	c.System.Nodes = edited(e.System.Nodes, func(node *cube.SystemNode) {
		edit.texts(&node.Name, &node.Description)
		node.Attrs = edit.attrs(node.Attrs)
	})
	c.System.Labels = edited(e.System.Labels, func(label *cube.LocationLabel) { edit.texts(&label.Name) })
	c.System.LocationAttrs = maps.Clone(e.System.LocationAttrs)
	for location, attrs := range c.System.LocationAttrs {
		c.System.LocationAttrs[location] = edit.attrs(attrs)
	}
	return &c
}

func edited[S ~[]E, E any](list S, edit func(*E)) S {
	list = slices.Clone(list)
	for i := range list {
		edit(&list[i])
	}
	return list
}

// An editor remembers its results, since thousands of regions and locations repeat a few paths and keys.
type editor struct {
	Reveal
	known  map[string]string
	hidden map[string]bool // by key
}

func newEditor(r Reveal) editor { return editor{r, map[string]string{}, map[string]bool{}} }

func (e editor) text(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	if _, ok := e.known[text]; !ok {
		e.known[text] = e.Text(text)
	}
	return e.known[text]
}

func (e editor) texts(texts ...*string) {
	for _, text := range texts {
		*text = e.text(*text)
	}
}

func (e editor) attrs(attrs cube.Attrs) cube.Attrs {
	return edited(attrs, func(attr *cube.Attr) {
		hidden, ok := e.hidden[attr.Key]
		if !ok {
			hidden = !e.Commands && commandKey.MatchString(attr.Key) || !e.Homes && userKey.MatchString(attr.Key)
			e.hidden[attr.Key] = hidden
		}
		if e.texts(&attr.Key, &attr.Value); hidden {
			attr.Value = LeftOut
		}
	})
}

// metric returns the same metric where there is nothing to take out.
func (e editor) metric(m *cube.Metric) *cube.Metric {
	c := *m
	e.texts(&c.URL, &c.Description)
	if c.Attrs = e.attrs(m.Attrs); c.URL == m.URL && c.Description == m.Description && slices.Equal(c.Attrs, m.Attrs) {
		return m
	}
	return &c
}
