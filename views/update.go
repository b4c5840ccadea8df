package views

import (
	"context"
	"strings"

	"github.com/a-h/templ"

	"cubist/views/explore"
	"cubist/views/view"
)

// An Update is the server's answer to one action.
type Update struct {
	// Fragments are elements, each to take the place of the one with its id.
	Fragments []string          `json:"fragments,omitzero"`
	Order     []view.Axis       `json:"order,omitzero"`
	Query     *string           `json:"query,omitzero"`
	Scroll    map[view.Axis]int `json:"scroll,omitempty"` // the row to bring to the top
	Shift     map[view.Axis]int `json:"shift,omitempty"`  // the rows to scroll by
	Notices   []string          `json:"notices,omitzero"`
	Toast     string            `json:"toast,omitzero"`
	Copy      string            `json:"copy,omitzero"`
	Tip       *string           `json:"tip,omitzero"`
	Open      string            `json:"open,omitzero"`  // a dialog's id
	Close     string            `json:"close,omitzero"` // a dialog's id
	Spot      *view.Spot        `json:"spot,omitzero"`  // what the panes select
	// Renumbered says that the rows are those of a later state of a running experiment.
	Renumbered bool `json:"renumbered,omitzero"`
	// Newer answers no action. It says that a running experiment has moved on, and the page should ask to advance.
	Newer bool `json:"newer,omitzero"`
}

// An Updater makes the updates for one page. It leaves out the parts that the page has already.
type Updater struct{ sent map[string]string }

// Update returns what an action's reply and the page after it come to. A nil page has not changed.
func (u *Updater) Update(ctx context.Context, page *explore.Page, reply explore.Reply) (*Update, error) {
	update := &Update{Toast: reply.Toast, Copy: reply.Copy, Tip: reply.Tip, Spot: reply.Spot}
	var err error
	add := func(name string, component templ.Component) {
		var html strings.Builder
		html.Grow(len(u.sent[name]))
		if err == nil {
			err = component.Render(ctx, &html)
		}
		if name == "" || u.sent[name] != html.String() {
			update.Fragments, u.sent[name] = append(update.Fragments, html.String()), html.String()
		}
	}
	if u.sent == nil {
		u.sent = map[string]string{}
	}
	if page != nil {
		update.Query, update.Notices, update.Scroll = &page.Query, page.Notices, map[view.Axis]int{}
		update.Shift = map[view.Axis]int{}
		add("standing", standing(page.Size, page.Status))
		if c := page.Comparison; c != nil {
			add("setup", setup(c))
			add("changes", changes(&c.Changes))
		} else {
			add("findings", findings(page.Advice))
			add("summary", summary(page.Summary))
			add("live", liveBar(page.Status))
		}
		for _, p := range page.Panes {
			add(partID(p, "head"), paneHead(p))
			add(partID(p, "commands"), paneCommands(p))
			add(partID(p, "body"), paneBody(p, page.Exact))
			if twin := p.Twin; twin != nil {
				add(partID(p, "legend"), legend(p))
				add(partID(twin, "legend"), legend(twin))
				add(partID(twin, "body"), paneBody(twin, page.Exact))
			}
			add(partID(p, "foot"), paneFoot(p))
			if update.Order = append(update.Order, p.Axis); p.Scrolled {
				update.Scroll[p.Axis] = p.Top
			} else if p.Shifted != 0 {
				update.Shift[p.Axis] = p.Shifted
			}
		}
	}
	if reply.Suggestions != nil {
		add("", suggestions(reply.Suggestions))
	}
	if reply.About != nil {
		add("", facts(reply.About))
		update.Open = "about"
	}
	if reply.Facts != nil {
		add("", metadata(reply.Facts))
		update.Open = "about"
	}
	if reply.Editor != nil {
		add("", editorForm(reply.Editor))
		update.Open = "editor"
	}
	if reply.Preview != nil {
		add("", preview(reply.Preview))
	}
	if reply.Defined {
		update.Close = "editor"
	}
	return update, err
}
