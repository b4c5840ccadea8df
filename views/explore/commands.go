package explore

import (
	"slices"

	"cubist/views/view"
)

// A Command is something to do by key, from a pane's menu or from the palette. All three come from one list.
type Command struct {
	Name, Title string
	Keys        []string // as KeyboardEvent.key, after any "Ctrl+"
	Group       string
	Quiet       bool // only for the keyboard

	only *view.Axis                     // the pane that it acts on, if not the focused one
	when func(*Session, view.Axis) bool // nil means always
	run  func(*Session, Action, *Reply) // nil for those that the browser carries out
}

func (c *Command) pane(focused view.Axis) view.Axis {
	if c.only != nil {
		return *c.only
	}
	return focused
}

func (c *Command) applies(s *Session, axis view.Axis) bool { return c.when == nil || c.when(s, axis) }

func findCommand(name string) *Command {
	if at := slices.IndexFunc(Commands(), func(c *Command) bool { return c.Name == name }); at >= 0 {
		return Commands()[at]
	}
	return nil
}

// menu returns the commands for a pane's menu.
func (s *Session) menu(axis view.Axis) (menu []*Command) {
	for _, c := range Commands() {
		if !c.Quiet && c.Group != general && c.Group != comparing && c.pane(axis) == axis && c.applies(s, axis) {
			menu = append(menu, c)
		}
	}
	return menu
}

// The groups of commands.
const (
	moving    = "Move and select"
	opening   = "Open and close"
	narrowing = "Narrow down"
	metrics   = "Metrics"
	panes     = "Panes"
	comparing = "Comparisons"
	general   = "General"
)

var commands []*Command

// Commands lists all commands, group by group.
func Commands() []*Command { return commands }

func init() {
	group := func(name string, list []*Command) {
		for _, c := range list {
			c.Group = name
		}
		commands = append(commands, list...)
	}
	group(moving, movingCommands())
	group(opening, openingCommands())
	group(narrowing, narrowingCommands())
	group(metrics, metricCommands())
	group(panes, paneCommands())
	group(general, findingCommands())
	group(comparing, comparingCommands())
	group(general, liveCommands())
	group(general, []*Command{
		{Name: "palette", Title: "Command palette", Keys: keys("Ctrl+k"), Quiet: true},
		{
			Name: "exact", Title: "Show or round exact values", Keys: keys("x"),
			run: change(func(v *view.View) { v.Exact = !v.Exact }),
		},
		{Name: "theme", Title: "Switch between light and dark", Keys: keys("d")},
		{
			Name: "about", Title: "About this run", Keys: keys("i"),
			run: func(s *Session, _ Action, r *Reply) {
				if s.c != nil {
					r.Facts = s.facts()
				} else {
					r.About = s.profile.Stored()
				}
			},
		},
		{Name: "notes", Title: "Read and write notes", Keys: keys("a")},
		{Name: "share", Title: "Share this view…", Keys: keys("S")},
		{Name: "download", Title: "Download…"},
		{Name: "reset", Title: "Reset the view", run: do(func(s *Session, _ Action) { s.Open("") })},
		{Name: "help", Title: "List the keys", Keys: keys("?")},
	})
}

func keys(list ...string) []string { return list }

func do(run func(*Session, Action)) func(*Session, Action, *Reply) {
	return func(s *Session, a Action, _ *Reply) { run(s, a) }
}

func change(run func(*view.View)) func(*Session, Action, *Reply) {
	return func(s *Session, _ Action, _ *Reply) { run(&s.view) }
}

func inTab(tabs ...string) func(*Session, view.Axis) bool {
	return func(s *Session, axis view.Axis) bool { return slices.Contains(tabs, s.view.Panes[axis].Tab) }
}
