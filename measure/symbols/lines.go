package symbols

import (
	"cmp"
	"debug/dwarf"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"
)

// A Position is a line of a source file. Its zero value is an unknown one.
type Position struct {
	File string
	Line int
}

type lineRow struct {
	address uint64
	Position
}

// A lineIndex reads the line table of a compilation unit only once an address in it is asked for.
type lineIndex struct{ spans []unitSpan }

type unitSpan struct {
	start, end uint64
	rows       func() []lineRow
	headings   func() map[uint64]int
}

func newLineIndex(data *dwarf.Data) *lineIndex {
	index := &lineIndex{}
	for reader := data.Reader(); ; reader.SkipChildren() {
		unit, err := reader.Next()
		if unit == nil || err != nil {
			break
		}
		ranges, _ := data.Ranges(unit) // a damaged unit has no lines
		rows := sync.OnceValue(func() []lineRow { return readRows(data, unit) })
		headings := sync.OnceValue(func() map[uint64]int { return readHeadings(data, unit) })
		for _, r := range ranges {
			index.spans = append(index.spans, unitSpan{r[0], r[1], rows, headings})
		}
	}
	slices.SortFunc(index.spans, func(a, b unitSpan) int { return cmp.Compare(a.start, b.start) })
	return index
}

func readRows(data *dwarf.Data, unit *dwarf.Entry) (rows []lineRow) {
	reader, _ := data.LineReader(unit)
	folder, _ := unit.Val(dwarf.AttrCompDir).(string)
	paths := map[*dwarf.LineFile]string{}
	for entry := new(dwarf.LineEntry); reader != nil && reader.Next(entry) == nil; {
		if !entry.EndSequence && entry.File != nil && entry.Line > 0 {
			if paths[entry.File] == "" {
				paths[entry.File] = mendPath(entry.File.Name, folder)
			}
			rows = append(rows, lineRow{entry.Address, Position{paths[entry.File], entry.Line}})
		}
	}
	slices.SortStableFunc(rows, func(a, b lineRow) int { return cmp.Compare(a.address, b.address) })
	return rows
}

// readHeadings returns the line that names each function of a unit, by its address. The line table starts at the brace.
func readHeadings(data *dwarf.Data, unit *dwarf.Entry) map[uint64]int {
	headings := map[uint64]int{}
	reader := data.Reader()
	reader.Seek(unit.Offset)
	for depth := 0; ; {
		entry, err := reader.Next()
		if entry == nil || err != nil {
			return headings
		}
		if line, ok := entry.Val(dwarf.AttrDeclLine).(int64); ok && entry.Tag == dwarf.TagSubprogram {
			if ranges, _ := data.Ranges(entry); len(ranges) > 0 {
				headings[ranges[0][0]] = int(line)
			}
		}
		switch {
		case entry.Tag == 0:
			depth--
		case entry.Children && (depth == 0 || entry.Tag == dwarf.TagNamespace):
			depth++
		default:
			reader.SkipChildren()
		}
		if depth == 0 {
			return headings
		}
	}
}

// mendPath undoes a fault of debug/dwarf, which puts the compiler's folder before an absolute path in clang's tables.
func mendPath(path, folder string) string {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	if rest, ok := strings.CutPrefix(path, folder); ok && !exists(path) && exists(rest) {
		return rest
	}
	return path
}

// unitAround returns the compilation unit that holds an address, or an empty one.
func (m *Module) unitAround(address uint64) unitSpan {
	if m.lines == nil {
		m.lines = &lineIndex{}
		if m.file != nil && m.file.Section(".debug_line") != nil {
			if data, err := m.file.DWARF(); err == nil {
				m.lines = newLineIndex(data)
			}
		}
	}
	spans := m.lines.spans
	if i := sort.Search(len(spans), func(i int) bool { return spans[i].start > address }) - 1; i >= 0 && address < spans[i].end {
		return spans[i]
	}
	return unitSpan{rows: func() []lineRow { return nil }, headings: func() map[uint64]int { return nil }}
}

// Position returns the line that an address was compiled from.
func (m *Module) Position(address uint64) Position {
	rows := m.unitAround(address).rows()
	if i := sort.Search(len(rows), func(i int) bool { return rows[i].address > address }); i > 0 {
		return rows[i-1].Position
	}
	return Position{}
}

// Extent returns where a function starts in its source, and about its last line.
func (m *Module) Extent(f Function) (first Position, last int) {
	unit := m.unitAround(f.Start)
	rows := unit.rows()
	rows = rows[sort.Search(len(rows), func(i int) bool { return rows[i].address >= f.Start }):]
	for i, row := range rows {
		if row.address >= f.End {
			break
		}
		if i == 0 {
			first = row.Position
		}
		if row.File == first.File {
			last = max(last, row.Line)
		}
	}
	const longestHeading = 50 // lines; one that is farther off is in another file
	if line := unit.headings()[f.Start]; line > 0 && line < first.Line && first.Line-line < longestHeading {
		first.Line = line
	}
	return first, last
}
