// Package views renders the pages, and the parts of them that the websocket replaces.
package views

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"cubist/views/explore"
	"cubist/views/picture"
)

//go:generate go tool templ generate -log-level warn

// A Link leads to another page or to a download.
type Link struct {
	Title, URL string
	Current    bool
}

// rowHeight is that of a tree's row and of a source line, in pixels. The style sheet has it too.
const rowHeight = 22

// maxListHeight stays below the tallest element of any browser at any zoom. A longer list scrolls faster instead.
const maxListHeight = 4_000_000

func listStyle(w explore.Window) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("height:%dpx", min(maxListHeight, w.Count*rowHeight)))
}

// windowStyle shows the right rows in a page whose script has not yet scrolled to them.
func windowStyle(w explore.Window) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("translate:0 %dpx", (w.First-w.Top)*rowHeight))
}

// Rows are styled directly, since a change to a custom property makes the browser restyle everything below it.

func indentStyle(indent int) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("margin-left:%dpx", indent))
}

func heatStyle(r explore.Reading) templ.SafeCSS {
	return templ.SafeCSS("background:light-dark(" + picture.Light.Heat(r.Share) + "," + picture.Dark.Heat(r.Share) + ")")
}

func barStyle(r explore.Reading) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("border-left-width:%.2fem", math.Abs(r.Share)))
}

func partStyle(position int, part explore.Finding) templ.SafeCSS {
	// The usual parts have the hues that their regions have in the flame graph.
	colour, usual := map[string]int{"mpi": 0, "comp": 1, "omp_time": 2, "omp_idle_threads": 5}[part.Arg]
	if !usual {
		colour = 3 + position%2
	}
	return templ.SafeCSS(fmt.Sprintf("--part:var(--part-%d);--share:%.4f", colour, part.Share))
}

func partID(p *explore.Pane, part string) string {
	if p.IsTwin {
		part += "-twin"
	}
	return p.Axis.String() + "-" + part
}

func rowID(p *explore.Pane, id int32) string { return partID(p, strconv.Itoa(int(id))) }

func rowTip(row *explore.Row) string {
	if row.Exact == "" {
		return row.Detail
	}
	if row.Estimated {
		return row.Detail + "\nAbout " + row.Exact + ": only some visits of a tiny function were timed"
	}
	return row.Detail + "\nExactly " + row.Exact
}

func pixels(v float64) string { return strconv.FormatFloat(math.Round(100*v)/100, 'f', -1, 64) }

var keyLabels = strings.NewReplacer(
	"ArrowUp", "↑", "ArrowDown", "↓", "ArrowLeft", "←", "ArrowRight", "→", "PageUp", "PgUp", "PageDown", "PgDn",
	"Escape", "Esc", "ContextMenu", "Menu", " ", "Space", "Ctrl+", "Ctrl ",
)

// shownKeys returns the keys of a command as they are printed on a keyboard.
func shownKeys(keys []string) (labels []string) {
	if len(keys) > 3 {
		return []string{keys[0] + "–" + keys[len(keys)-1]}
	}
	for _, key := range keys {
		labels = append(labels, keyLabels.Replace(key))
	}
	return labels
}

// commandsByKey is the script's table of keys.
func commandsByKey() map[string]string {
	byKey := map[string]string{}
	for _, command := range explore.Commands() {
		for _, key := range command.Keys {
			byKey[key] = command.Name
		}
	}
	return byKey
}

// keyGroups returns the commands that have keys, group by group.
func keyGroups() (groups [][]*explore.Command) {
	for _, command := range explore.Commands() {
		if len(command.Keys) == 0 {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1][0].Group != command.Group {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], command)
	}
	return groups
}
