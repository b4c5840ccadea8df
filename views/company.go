package views

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"hash/crc32"
	"strings"
	"time"
	"unicode"

	"github.com/a-h/templ"

	"cubist/views/view"
)

// shownFaces is how many colleagues the header has room for.
const shownFaces = 5

// Company is who else looks at a page's experiment, and what has been written about it.
type Company struct {
	Moved      bool // the next two are set
	Colleagues []Colleague
	Unlisted   int
	Threads    *[]*Note // nil unless they have changed
}

// A Colleague is another viewer.
type Colleague struct {
	ID, Name, Title   string
	Page              string      // "" if this visitor cannot go there
	Rows              [][2]string // the ID and name of each that they select
	Followed, Follows bool
}

// A Note is one as a visitor sees it, in the page and in the API.
type Note struct {
	ID      string    `json:"id"`
	Author  string    `json:"author"`
	Written time.Time `json:"written"`
	Edited  time.Time `json:"edited,omitzero"`
	Text    string    `json:"text"`
	Page    string    `json:"page,omitzero"`
	Spot    view.Spot `json:"spot,omitzero"`
	Replies []*Note   `json:"replies,omitempty"`

	MayEdit, MayDelete bool `json:"-"`
}

// A CompanyUpdate brings a page's company up to date.
type CompanyUpdate struct {
	Fragments []string     `json:"fragments"`
	Badges    []RowBadge   `json:"badges,omitzero"`
	Leader    string       `json:"leader,omitzero"` // the page of whoever is followed
	Spots     *[]view.Spot `json:"spots,omitzero"`  // that notes are about
}

// A RowBadge shows a colleague in a row, if this page has one of that ID and name.
type RowBadge struct {
	Row       string `json:"row"`
	Name      string `json:"name"`
	Colleague string `json:"colleague"` // the ID of the element to copy
}

// A CompanyUpdater makes the updates for one page. It leaves out the threads that the page has already.
type CompanyUpdater struct{ sent map[threadVersion]bool }

// A threadVersion changes with each note that is added, edited or deleted.
type threadVersion struct {
	id           string
	bytes        int
	latestChange int64
}

func (n *Note) version() threadVersion {
	v := threadVersion{n.ID, len(n.Text), max(n.Written.UnixMicro(), n.Edited.UnixMicro())}
	for _, reply := range n.Replies {
		v.bytes, v.latestChange = v.bytes+len(reply.Text), max(v.latestChange, reply.version().latestChange)
	}
	return v
}

// Update renders the company.
func (u *CompanyUpdater) Update(ctx context.Context, c Company) (*CompanyUpdate, error) {
	update := new(CompanyUpdate)
	var parts []templ.Component
	if c.Moved {
		parts, update.Badges = append(parts, faces(c), colleagues(c)), []RowBadge{}
	}
	for _, colleague := range c.Colleagues {
		if colleague.Followed {
			update.Leader = colleague.Page
		}
		for _, row := range colleague.Rows {
			update.Badges = append(update.Badges, RowBadge{row[0], row[1], "colleague-" + colleague.ID})
		}
	}
	if c.Threads != nil {
		parts, update.Spots = append(parts, threads(*c.Threads, u.sent), noteCount(len(*c.Threads))), new(spotsOf(*c.Threads))
		u.sent = make(map[threadVersion]bool, len(*c.Threads))
		for _, thread := range *c.Threads {
			u.sent[thread.version()] = true
		}
	}
	for _, part := range parts {
		html, err := templ.ToGoHTML(ctx, part)
		if err != nil {
			return nil, err
		}
		update.Fragments = append(update.Fragments, string(html))
	}
	return update, nil
}

// spotsOf returns those of the newest threads, as many as the page can pass on in one message.
func spotsOf(threads []*Note) (spots []view.Spot) {
	room := 2 << 20
	for _, thread := range threads {
		if encoded, err := json.Marshal(thread.Spot); err == nil && len(encoded) < room {
			spots, room = append(spots, thread.Spot), room-len(encoded)
		}
	}
	return spots
}

// initials returns the first letters of a name's first two words, or the first two letters of its only one.
func initials(name string) string {
	name, _, _ = strings.Cut(strings.TrimSuffix(name, " (guest)"), "@")
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch len(words) {
	case 0:
		return "?"
	case 1:
		return strings.ToUpper(fmt.Sprintf("%.2s", words[0]))
	}
	return strings.ToUpper(fmt.Sprintf("%.1s%.1s", words[0], words[1]))
}

// personStyle gives a name the same colour on every page.
func personStyle(name string) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("--person:var(--part-%d)", crc32.ChecksumIEEE([]byte(name))%5))
}

func (c Colleague) label() string {
	if c.Followed {
		return "Stop following " + c.Name
	}
	return "Follow " + c.Name
}
