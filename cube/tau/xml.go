package tau

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/internal/markup"
)

func isXML(content []byte) bool {
	start := bytes.TrimLeft(content[:min(len(content), 512)], " \t\r\n\x00")
	return bytes.HasPrefix(start, []byte{'<'}) && bytes.Contains(start, []byte("<profile_xml"))
}

// everyThread is the id of the definitions that all threads share.
const everyThread = "*"

// A definition gives the id of a metric, a timer or a user event its meaning.
type definition struct{ name, groups string }

type definitionKey struct{ thread, element, id string }

// An xmlThread holds the last snapshot of a thread, which includes all earlier ones.
type xmlThread struct {
	place
	id              string
	metadata        cube.Attrs
	metrics         []string // ids
	timers, events  []byte
	placed, profile bool
}

type document struct {
	markup.Scanner
	shared      cube.Attrs
	threads     []*xmlThread
	byID        map[string]*xmlThread
	definitions map[definitionKey]definition
}

// parseXML reads a sequence of <profile_xml> elements.
func parseXML(content []byte) (sheets []sheet, err error) {
	d := &document{
		Scanner: markup.NewScanner(content), byID: map[string]*xmlThread{}, definitions: map[definitionKey]definition{},
	}
	for d.Next() {
		if d.Closing || string(d.Name) != "profile_xml" {
			d.Fail("<profile_xml> is due")
		} else {
			d.Children("profile_xml", d.section)
		}
	}
	if d.Err != nil {
		return nil, d.Err
	}
	for _, t := range d.threads {
		if !t.profile {
			continue
		}
		own, err := d.sheets(t)
		if err != nil {
			return nil, fmt.Errorf("thread %.40q: %w", t.id, err)
		}
		sheets = append(sheets, own...)
	}
	return sheets, nil
}

func (d *document) thread(id string) *xmlThread {
	if d.byID[id] == nil {
		d.byID[id] = &xmlThread{id: id}
		d.threads = append(d.threads, d.byID[id])
	}
	return d.byID[id]
}

func (d *document) section() {
	switch string(d.Name) {
	case "metadata":
		d.shared = append(d.shared, parseMetadata(&d.Scanner)...)
	case "thread":
		d.describeThread(d.thread(d.Attribute("id")))
	case "definitions":
		thread := d.Attribute("thread")
		d.Children("definitions", func() { d.define(thread) })
	case "profile":
		d.snapshot(d.thread(d.Attribute("thread")))
	default: // totals and statistics, which are not threads
		d.Skip()
	}
}

func (d *document) describeThread(t *xmlThread) {
	if number := func(name string) int32 { return d.Integer([]byte(d.Attribute(name))) }; !t.placed {
		t.place, t.placed = place{number("node"), number("context"), number("thread")}, true
	}
	d.Children("thread", func() {
		if string(d.Name) == "metadata" {
			t.metadata = append(t.metadata, parseMetadata(&d.Scanner)...)
		} else {
			d.Skip()
		}
	})
}

func (d *document) define(thread string) {
	key := definitionKey{thread, string(d.Name), d.Attribute("id")}
	var defined definition
	d.Children(key.element, func() {
		switch string(d.Name) {
		case "name":
			defined.name = d.Text()
		case "group":
			defined.groups = d.Text()
		default:
			d.Skip()
		}
	})
	d.definitions[key] = defined
}

func (d *document) snapshot(t *xmlThread) {
	t.profile, t.metrics, t.timers, t.events = true, nil, nil, nil
	d.Children("profile", func() {
		switch string(d.Name) {
		case "interval_data":
			t.metrics = strings.Fields(d.Attribute("metrics"))
			t.timers = d.Raw()
		case "atomic_data":
			t.events = d.Raw()
		default:
			d.Skip()
		}
	})
}

func (d *document) lookup(t *xmlThread, element, id string) (definition, error) {
	for _, thread := range []string{t.id, everyThread} {
		if defined, ok := d.definitions[definitionKey{thread, element, id}]; ok {
			return defined, nil
		}
	}
	return definition{}, fmt.Errorf("no <%s> has the id %.20q", element, id)
}

// rows calls row for each line of a data block, with the definition of the id that it starts with.
func (d *document) rows(t *xmlThread, element string, data []byte, row func(definition, []byte) error) error {
	for line := range bytes.Lines(data) {
		id, numbers := markup.Field(line)
		if len(id) == 0 {
			continue
		}
		defined, err := d.lookup(t, element, string(id))
		if err != nil {
			return err
		}
		if err := row(defined, numbers); err != nil {
			return fmt.Errorf("%.80q: %w", defined.name, err)
		}
	}
	return nil
}

func (d *document) sheets(t *xmlThread) ([]sheet, error) {
	if !t.placed {
		return nil, errors.New("no <thread> says which process it belongs to")
	}
	common := sheet{place: t.place, metadata: slices.Concat(d.shared, t.metadata)}
	if err := d.rows(t, "userevent", t.events, func(defined definition, numbers []byte) error {
		e, err := parseEvent(defined.name, numbers)
		common.events = append(common.events, e)
		return err
	}); err != nil {
		return nil, err
	}
	sheets := slices.Repeat([]sheet{common}, len(t.metrics))
	for i, id := range t.metrics {
		defined, err := d.lookup(t, "metric", id)
		if err != nil {
			return nil, err
		}
		sheets[i].metric = cmp.Or(defined.name, "counter")
	}
	return sheets, d.rows(t, "event", t.timers, func(defined definition, numbers []byte) error {
		row, children := timer{name: defined.name, groups: defined.groups}, 0.0
		numbers, err := parseFinite(numbers, &row.calls, &children)
		for i := 0; i < len(sheets) && err == nil; i++ {
			numbers, err = parseFinite(numbers, &row.exclusive, &row.inclusive)
			sheets[i].timers = append(sheets[i].timers, row)
		}
		return err
	})
}
