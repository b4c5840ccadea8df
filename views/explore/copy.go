package explore

import (
	"cmp"
	"strings"

	"cubist/cube/text"
	"cubist/views/view"
)

// maxCopied is more rows than a spreadsheet user would paste; dump has no limit.
const maxCopied = 100_000

// copyRows returns the selected rows, or all open ones, as lines of exact value, unit and indented name between tabs.
func (s *Session) copyRows(axis view.Axis, all bool) Reply {
	const deepestIndent = 64
	t, g := s.tree(axis), s.gauge(axis, plain)
	g.exact, all = true, all || t.selected() == nil
	var lines strings.Builder
	var columns *columns
	if s.c != nil {
		columns = s.columns(axis)
		lines.WriteString(strings.Join(columns.titles(), "\t") + "\tUnit\tName\n")
	}
	count, notice := 0, ""
	for _, row := range s.rows(axis) {
		if !all && !t.state.Selected.Has(row.id) {
			continue
		}
		if count == maxCopied {
			notice = "; cubist dump prints them all"
			break
		}
		count++
		v := t.value(row.id, t.expanded(row.id))
		r := g.read(row.id, v)
		if columns != nil {
			r.Exact, r.Unit = columns.copy(row.id, v)
		}
		indent := strings.Repeat("  ", int(min(deepestIndent, t.Depth[row.id]-t.Depth[t.root(row.id)])))
		name := text.Cell(cmp.Or(t.detail(row.id), t.name(row.id)))
		lines.WriteString(r.Exact + "\t" + text.Cell(r.Unit) + "\t" + indent + name + "\n")
	}
	return Reply{Copy: lines.String(), Toast: "Copied " + text.Count(count, "row", "rows") + notice}
}
