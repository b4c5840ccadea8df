package library

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"cubist/cube/pieces"
)

// A Query asks for some of the experiments.
type Query struct {
	Search string // words, and terms such as tag:baseline or processes>=64
	Sort   string // a field, after a minus if the largest is to come first; "" is "-date"
	Trash  bool   // look there instead
}

// Search returns the experiments that a query asks for. Those that are running or yet to start come first.
func (l *Library) Search(query Query) ([]*Experiment, error) {
	matches, err := parseFilter(query.Search)
	if err != nil {
		return nil, err
	}
	field, descending := strings.CutPrefix(cmp.Or(query.Sort, "-date"), "-")
	var running, others []*Experiment
	for _, e := range sift(l.listed(), func(e *Experiment) bool { return e.InTrash() == query.Trash && matches(e) }) {
		if e.IsLive() {
			running = append(running, e)
		} else {
			others = append(others, e)
		}
	}
	for _, part := range [][]*Experiment{running, others} {
		if !sortBy(part, field, descending) {
			return nil, Refusal("experiments sort by name, application, owner, date, size, processes, locations, time or mpi")
		}
	}
	return append(running, others...), nil
}

// sift returns those that match, in their order. A word is sought in megabytes of metadata, so the cores share that.
func sift(all []*Experiment, matches filter) []*Experiment {
	const share = 1024
	var sifting sync.WaitGroup
	kept := slices.Clone(all)
	for part := range slices.Chunk(kept, share) {
		sifting.Go(func() {
			for i, e := range part {
				if !matches(e) {
					part[i] = nil
				}
			}
		})
	}
	sifting.Wait()
	return slices.DeleteFunc(kept, func(e *Experiment) bool { return e == nil })
}

// IsLive reports whether the run goes on, or is yet to start.
func (e *Experiment) IsLive() bool { return e.State == pieces.Running || e.State == "" }

var texts = map[string]func(*Experiment) string{
	"name":        func(e *Experiment) string { return e.Title },
	"application": (*Experiment).Application,
	"owner":       func(e *Experiment) string { return e.Owner },
}

// sortBy reorders experiments that are sorted by date, and reports whether it knows the field.
func sortBy(experiments []*Experiment, field string, descending bool) bool {
	switch {
	case field == "date" && !descending:
		slices.Reverse(experiments)
	case numbers[field].of != nil:
		sortByKey(experiments, numbers[field].of, descending)
	case texts[field] != nil:
		sortByKey(experiments, func(e *Experiment) string { return natural(texts[field](e)) }, descending)
	default:
		return field == "date"
	}
	return true
}

func sortByKey[K cmp.Ordered](experiments []*Experiment, keyOf func(*Experiment) K, descending bool) {
	type keyed struct {
		key K
		at  int
		*Experiment
	}
	all := make([]keyed, len(experiments))
	for at, e := range experiments {
		all[at] = keyed{keyOf(e), at, e}
	}
	slices.SortFunc(all, func(a, b keyed) int {
		if descending {
			a.key, b.key = b.key, a.key
		}
		return cmp.Or(cmp.Compare(a.key, b.key), a.at-b.at)
	})
	for at, k := range all {
		experiments[at] = k.Experiment
	}
}

// natural returns a key by which run9 comes before run10: each number is led by its length.
func natural(text string) string {
	key := make([]byte, 0, len(text)+8)
	for text = strings.ToLower(text); text != ""; {
		digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
		if digits > 0 {
			key = append(key, '0', byte(min(digits, 255)))
		}
		key, text = append(key, text[:max(1, digits)]...), text[max(1, digits):]
	}
	return string(key)
}

// A Count says how many experiments have a value.
type Count struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

// Facets are the values that experiments can be filtered by, the most common first.
type Facets struct {
	Applications []Count `json:"applications"`
	Tags         []Count `json:"tags"`
	Owners       []Count `json:"owners"`
}

// FacetsOf counts the values among some experiments.
func FacetsOf(experiments []*Experiment) Facets {
	applications, tags, owners := map[string]int{}, map[string]int{}, map[string]int{}
	for _, e := range experiments {
		applications[e.Application()]++
		owners[e.Owner]++
		for _, tag := range e.Tags {
			tags[tag]++
		}
	}
	return Facets{ranked(applications), ranked(tags), ranked(owners)}
}

func ranked(counts map[string]int) (all []Count) {
	delete(counts, "")
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, Count{value, counts[value]})
	}
	slices.SortStableFunc(all, func(a, b Count) int { return b.Count - a.Count })
	return all
}

// Sizes returns how many experiments are outside the trash, and how many in it.
func (l *Library) Sizes() (kept, trashed int) {
	for _, e := range l.listed() {
		if e.InTrash() {
			trashed++
		} else {
			kept++
		}
	}
	return kept, trashed
}
