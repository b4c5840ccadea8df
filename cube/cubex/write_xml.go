package cubex

import (
	"io"
	"strconv"
	"unicode/utf8"

	"cubist/cube"
)

// A printer writes the narrow dialect of XML that CubeLib parses. It keeps its first error for the end.
type printer struct {
	w       io.Writer // nil keeps all text in the buffer
	buffer  []byte
	written int64
	err     error
}

func (p *printer) raw(markup string) *printer {
	p.buffer = append(p.buffer, markup...)
	return p
}

func (p *printer) number(n int32) *printer {
	p.buffer = strconv.AppendInt(p.buffer, int64(n), 10)
	return p
}

var escapes = [utf8.RuneSelf]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '\'': "&apos;", '"': "&quot;"}

// text uses only the five escapes that CubeLib knows. What XML cannot hold becomes the replacement character.
func (p *printer) text(s string) *printer {
	for _, r := range s {
		switch {
		case r < ' ' && r != '\t' && r != '\n' && r != '\r', r == 0xfffe, r == 0xffff:
			p.buffer = utf8.AppendRune(p.buffer, utf8.RuneError)
		case r < utf8.RuneSelf && escapes[r] != "":
			p.raw(escapes[r])
		default:
			p.buffer = utf8.AppendRune(p.buffer, r)
		}
	}
	return p
}

func (p *printer) attribute(name, value string) *printer {
	return p.raw(" ").raw(name).raw(`="`).text(value).raw(`"`)
}

func (p *printer) numberAttribute(name string, value int32) *printer {
	return p.raw(" ").raw(name).raw(`="`).number(value).raw(`"`)
}

// line ends a line with some markup.
func (p *printer) line(markup string) {
	if p.raw(markup).raw("\n"); len(p.buffer) >= chunkBytes && p.w != nil {
		p.flush()
	}
}

func (p *printer) element(name, content string) {
	p.raw("<").raw(name).raw(">").text(content).raw("</").raw(name).line(">")
}

func (p *printer) attrs(attrs cube.Attrs) {
	for _, attr := range attrs {
		p.raw("<attr").attribute("key", attr.Key).attribute("value", attr.Value).line("/>")
	}
}

// nested prints an element for each node of a tree. open prints the start of one, and returns its end tag, if any.
func (p *printer) nested(tree *cube.Tree, open func(node cube.ID) (endTag string)) {
	var endTags []string
	closeTo := func(depth int) {
		for ; len(endTags) > depth; endTags = endTags[:len(endTags)-1] {
			if tag := endTags[len(endTags)-1]; tag != "" {
				p.line(tag)
			}
		}
	}
	for node, depth := range tree.Depth {
		closeTo(int(depth))
		endTags = append(endTags, open(cube.ID(node)))
	}
	closeTo(0)
}

func (p *printer) flush() {
	if p.err == nil {
		_, p.err = p.w.Write(p.buffer)
	}
	p.written, p.buffer = p.written+int64(len(p.buffer)), p.buffer[:0]
}
