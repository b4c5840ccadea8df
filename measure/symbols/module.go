// Package symbols names the code at an address of a program or a shared library.
package symbols

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"
)

// A Function is a piece of code with a name.
type Function struct {
	Name       string // as the linker knows it
	Start, End uint64
}

// A Module is an ELF file. Its addresses are those in the file, before the loader moved it.
type Module struct {
	Path string

	file      *elf.File
	functions []Function // by start
	starts    []uint64   // of all functions that have unwind tables, which stripped files keep
	lines     *lineIndex
}

// Open reads a file's symbols. A file that cannot be read gives a module that knows no names.
func Open(path string) *Module {
	m := &Module{Path: path}
	file, err := elf.Open(path)
	if err != nil {
		return m
	}
	m.file, m.starts = file, unwindStarts(file)
	symbols, err := file.Symbols()
	if err != nil {
		symbols, _ = file.DynamicSymbols() // a stripped file has only these
	}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && s.Section != elf.SHN_UNDEF {
			m.functions = append(m.functions, Function{s.Name, s.Value, s.Value + s.Size})
		}
	}
	// Of several names for one function, people know the one with the fewest underscores in front.
	hidden := func(f Function) int { return len(f.Name) - len(strings.TrimLeft(f.Name, "_")) }
	slices.SortFunc(m.functions, func(a, b Function) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), hidden(a)-hidden(b), strings.Compare(a.Name, b.Name))
	})
	m.functions = slices.CompactFunc(m.functions, func(a, b Function) bool { return a.Start == b.Start })
	return m
}

// Function returns the function that holds an address. One without a symbol is named after its place in the file.
func (m *Module) Function(address uint64) Function {
	i := sort.Search(len(m.functions), func(i int) bool { return m.functions[i].Start > address }) - 1
	if i >= 0 && address < m.functions[i].End {
		return m.functions[i]
	}
	start := address
	if i := sort.Search(len(m.starts), func(i int) bool { return m.starts[i] > address }) - 1; i >= 0 {
		start = m.starts[i]
	}
	return Function{fmt.Sprintf("%s+%#x", filepath.Base(m.Path), start), start, address + 1}
}

// Compilers returns the compilers that have left their names in the file.
func (m *Module) Compilers() []string {
	if m.file == nil || m.file.Section(".comment") == nil {
		return nil
	}
	text, _ := m.file.Section(".comment").Data()
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}

// unwindStarts reads the search table of .eh_frame_hdr, in the one encoding that linkers write.
func unwindStarts(file *elf.File) (starts []uint64) {
	const usual, header, entry = "\x01\x1b\x03\x3b", 12, 8
	section := file.Section(".eh_frame_hdr")
	if section == nil {
		return nil
	}
	table, _ := section.Data()
	if !strings.HasPrefix(string(table), usual) {
		return nil
	}
	for at := header; at+entry <= len(table); at += entry {
		starts = append(starts, section.Addr+uint64(int32(file.ByteOrder.Uint32(table[at:]))))
	}
	return starts
}
