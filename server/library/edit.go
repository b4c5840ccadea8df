package library

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cubist/cube/pieces"
	"cubist/server/catalogue"
)

// Limits of what people type, in characters and in tags.
const (
	MaxName = 200
	maxTag  = 60
	maxTags = 50
)

// A Refusal is an error in what was asked for or sent.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// An Edit changes the fields that it has.
type Edit struct {
	Name        *string   `json:"name"`
	Application *string   `json:"application"` // "" goes back to what the profile says
	Tags        *[]string `json:"tags"`
	AddTags     []string  `json:"addTags"`
	RemoveTags  []string  `json:"removeTags"`
	Trashed     *bool     `json:"trashed"`
}

// tidy returns a text with single spaces between its words.
func tidy(what, text string, longest int) (string, error) {
	text = strings.Join(strings.Fields(text), " ")
	switch {
	case utf8.RuneCountInString(text) > longest:
		return "", refuse("%s can have at most %d characters", what, longest)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return "", refuse("%s cannot have control characters", what)
	}
	return text, nil
}

func (edit Edit) apply(e *Experiment) (err error) {
	if edit.Name != nil {
		if e.Title, err = tidy("a name", *edit.Name, MaxName); err != nil {
			return err
		} else if e.Title == "" {
			return Refusal("an experiment needs a name")
		}
	}
	if edit.Application != nil {
		if e.application, err = tidy("an application’s name", *edit.Application, MaxName); err != nil {
			return err
		}
	}
	if edit.Trashed != nil && *edit.Trashed != e.InTrash() {
		if e.Trashed = (catalogue.Moment{}); *edit.Trashed {
			e.Trashed = catalogue.Now()
		}
	}
	if edit.Tags != nil {
		e.Tags = *edit.Tags
	}
	e.Tags, err = tidyTags(slices.Concat(e.Tags, edit.AddTags), edit.RemoveTags)
	return err
}

func tidyTags(given, unwanted []string) (tags []string, err error) {
	for _, tag := range given {
		if tag, err = tidy("a tag", tag, maxTag); err != nil {
			return nil, err
		}
		isIt := func(other string) bool { return strings.EqualFold(tag, other) }
		switch {
		case tag == "" || slices.ContainsFunc(tags, isIt) || slices.ContainsFunc(unwanted, isIt):
		case strings.ContainsAny(tag, `,"`):
			return nil, Refusal("a tag cannot have a comma or a double quote")
		case len(tags) == maxTags:
			return nil, refuse("an experiment can have at most %d tags", maxTags)
		default:
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return tags, nil
}

// copiesOf returns the experiments with some IDs, each once. The caller holds the lock for changes.
func (l *Library) copiesOf(ids []string) (copies []Experiment, err error) {
	seen := map[string]bool{}
	for _, id := range ids {
		e := l.get(id)
		if e == nil || !e.listed {
			return nil, ErrUnknown
		}
		if !seen[id] {
			copies, seen[id] = append(copies, *e), true
		}
	}
	if !l.db.Durable() {
		return nil, catalogue.ErrNotDurable
	}
	return copies, nil
}

// Change edits experiments, all or none. It changes only the catalogue, and no file.
func (l *Library) Change(edit Edit, ids ...string) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	changed, err := l.copiesOf(ids)
	if err != nil {
		return err
	}
	for i := range changed {
		if err := edit.apply(&changed[i]); err != nil {
			return err
		}
	}
	if err := l.save(changed...); err != nil {
		return err
	}
	l.put(changed...)
	l.wantSummaries() // the trash gets none
	return nil
}

// WhenPurged adds work to the transaction that deletes an experiment for good.
func (l *Library) WhenPurged(work func(q catalogue.Queries, id string) error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	l.purgers = append(l.purgers, work)
}

// Purge deletes experiments in the trash for good, all or none, with the files that no other experiment has.
func (l *Library) Purge(ids ...string) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	doomed, err := l.copiesOf(ids)
	if err != nil {
		return err
	}
	for _, e := range doomed {
		switch {
		case !e.InTrash():
			return refuse("%s is not in the trash", e.Title)
		case e.IsWatched():
			return refuse("the server only watches %s, and deletes none of its files; it leaves the trash when they are gone", e.Title)
		case e.State == pieces.Running:
			return refuse("%s is still running", e.Title)
		}
	}
	for _, e := range doomed {
		if e.isStored() {
			_ = l.store.doubt(e.place) // this must work on a full disk, where at worst a crash leaves the files behind
			defer l.settle(e.place)
		}
	}
	if err := l.write(func(q catalogue.Queries) error { return l.deleteRecords(q, ids) }); err != nil {
		return err
	}
	l.discard(ids)
	return nil
}

// discard lets go of experiments that the catalogue no longer has. The caller holds the lock for changes.
func (l *Library) discard(ids []string) {
	l.forget(ids...)
	isDiscarded := func(s *stream) bool { return slices.Contains(ids, s.id) }
	for _, s := range l.runs.streams {
		if isDiscarded(s) {
			s.DropSpool() // or the next server would bring it back
		}
	}
	l.runs.streams = slices.DeleteFunc(l.runs.streams, isDiscarded)
	for _, id := range ids {
		l.shelf.evict(id)
		_ = os.RemoveAll(l.store.cache(id)) // it only takes room
	}
}

func (l *Library) deleteRecords(q catalogue.Queries, ids []string) (err error) {
	for _, id := range ids {
		for _, purge := range l.purgers {
			err = errors.Join(err, purge(q, id))
		}
		if err != nil {
			return err
		}
		_, err = q.Exec(`DELETE FROM experiments WHERE id = $1`, id)
	}
	return err
}
