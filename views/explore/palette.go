package explore

import (
	"slices"
	"strconv"
	"strings"

	"cubist/views/view"
)

// A Suggestion is an entry of the command palette.
type Suggestion struct {
	Title, Aside string
	Command, Arg string
	Pane         view.Axis
	Keys         []string
}

var paneTitles = [3]string{"Metrics", "Call tree", "System"}

// PaneTitle returns what people call the pane of an axis.
func PaneTitle(axis view.Axis) string { return paneTitles[axis] }

// suggest returns the commands, settings, metrics and regions that hold all the words of some text, best first.
func (s *Session) suggest(focused view.Axis, typed string) []Suggestion {
	const most = 40
	typed = strings.ToLower(strings.TrimSpace(typed))
	words, found := strings.Fields(typed), []Suggestion{}
	offer := func(suggestion Suggestion) {
		text := strings.ToLower(suggestion.Title + " " + suggestion.Aside)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, suggestion)
		}
	}
	for _, c := range Commands() {
		pane := c.pane(focused)
		if (!c.Quiet || c.only != nil) && c.applies(s, pane) {
			offer(Suggestion{Title: c.Title, Command: c.Name, Pane: pane, Keys: c.Keys})
		}
	}
	for _, axis := range view.Axes {
		each := func(choices []Choice, prefix, command string) {
			for _, c := range choices {
				if len(choices) > 1 {
					offer(Suggestion{Title: prefix + c.Title, Aside: PaneTitle(axis), Command: command, Arg: c.Value, Pane: axis})
				}
			}
		}
		each(s.tabs(axis), "Show: ", "tab")
		if axis == view.System && s.hasPeers() {
			each(plots[1:], "Show: ", "plot")
		}
		each(s.modes(axis), "Values: ", "mode")
		each(s.sorts(), "Sort by: ", "sort")
	}
	if typed != "" {
		for _, id := range s.e.Metrics.Visible() {
			m := s.e.Metrics.List[id]
			offer(Suggestion{Title: m.Title, Aside: "metric " + m.Name, Command: "show-metric", Arg: m.Name, Pane: view.Metrics})
		}
		for _, region := range s.flatItems().region {
			if region >= 0 {
				offer(Suggestion{
					Title: s.profile.regionName(region), Aside: "region " + place(&s.e.Regions[region]),
					Command: "show-region", Arg: strconv.Itoa(int(region)), Pane: view.Calls,
				})
			}
		}
	}
	rank := func(suggestion Suggestion) int {
		switch title := strings.ToLower(suggestion.Title); {
		case title == typed:
			return 0
		case strings.HasPrefix(title, typed):
			return 1
		case strings.Contains(title, typed):
			return 2
		}
		return 3
	}
	slices.SortStableFunc(found, func(a, b Suggestion) int { return rank(a) - rank(b) })
	return found[:min(most, len(found))]
}
