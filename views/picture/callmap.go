package picture

import "math"

const callMapTop, callMapLine = 38, 20

// CallMapLines returns how many calls a call map has room for.
func CallMapLines(canvas Canvas) int {
	return max(8, min(60, int(canvas.Height-callMapTop-sheetFoot)/callMapLine))
}

// CallMap draws a row for each call, with members running across. A call is named along with its caller.
func (s *Sheet) CallMap(canvas Canvas, name func(line int) (call, caller string)) *Picture {
	const means = 58
	left := math.Floor(min(300, 0.4*canvas.Width))
	m := sheetMap{Picture: &Picture{Canvas: canvas}, Sheet: s}
	m.lines = newRuler(callMapTop, callMapLine*float64(len(s.Lines)), len(s.Lines), 1, true)
	m.members = newRuler(left, canvas.Width-left-means-margin, s.Members.Len(), s.PerCell, false)
	m.draw(m.lines.end() + margin)

	m.label(margin, callMapTop-12, "", m.Theme.Faint, "Own value")
	m.label(left-14, callMapTop-12, "end", m.Theme.Faint, s.Members.Noun())
	m.label(m.Width-margin, callMapTop-12, "end", m.Theme.Faint, "mean")
	for _, member := range m.members.labelled(m.memberLabelWidth() + 14) {
		m.label(m.members.offset(member)+m.members.size/2, callMapTop-12, "middle", m.Theme.Text, s.Members.Label(int32(member)))
	}
	m.members.mark(m.Picture, callMapTop-6, s.SelectedMembers)
	m.lines.mark(m.Picture, left-6, m.selectedLines())
	for line := range s.Lines {
		y, room, colour := m.lines.offset(line)+14, (left-margin-10)/1.08, m.Theme.Text
		if s.Selected.Has(s.Calls[line]) {
			colour = m.Theme.Accent
		}
		call, caller := name(line)
		m.label(margin, y, "", colour, fitEnds(call, room))
		m.label(left-10, y, "end", m.Theme.Faint, fit(caller, room-1.05*textWidth(call)-8))
		m.label(m.Width-margin, y, "end", m.Theme.Text, s.format(s.Lines[line].Mean))
	}
	return m.Picture
}
