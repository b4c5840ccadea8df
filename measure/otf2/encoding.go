package otf2

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
)

// The bytes that frame records.
const (
	endOfChunk    = 0
	endOfFile     = 2
	chunkMark     = 3
	timestampMark = 5
	attributeMark = 6
	littleEndian  = 0x42
	bigEndian     = 0x23
	allOnes       = 0xFF // As a size: the value is undefined. As a length: eight bytes of length follow.

	chunkHeaderSize = 18
	minChunkSize    = 256 << 10
	maxChunkSize    = 16 << 20
	undefined       = math.MaxUint64
	undefined32     = math.MaxUint32
)

// A cursor decodes fields. Past the end it gives zeros and notes that, so callers check once for a whole record.
type cursor struct {
	data  []byte
	at    int
	big   bool
	short bool // A field went past the end.
	bad   bool // A field had an impossible size.
}

func (c *cursor) more() bool { return c.at < len(c.data) }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)-c.at) {
		c.at, c.short = len(c.data), true
		return nil
	}
	c.at += int(n)
	return c.data[c.at-int(n) : c.at]
}

func (c *cursor) u8() uint8 {
	if c.at >= len(c.data) {
		c.short = true
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

func (c *cursor) fixed(size int) (value uint64) {
	for i, b := range c.take(uint64(size)) {
		if c.big {
			i = size - 1 - i
		}
		value |= uint64(b) << (8 * i)
	}
	return value
}

// lowBytes masks the given number of bytes.
var lowBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// c64 reads a compressed number. Fields of 32 bits are read alike, and cut to size.
func (c *cursor) c64() uint64 {
	size := c.u8()
	switch {
	case size == allOnes:
		return undefined
	case size > 8:
		c.bad = true
		return 0
	case !c.big && c.at+int(size) <= len(c.data) && c.at+8 <= cap(c.data):
		value := binary.LittleEndian.Uint64(c.data[c.at:c.at+8]) & lowBytes[size&15]
		c.at += int(size)
		return value
	default:
		return c.fixed(int(size))
	}
}

func (c *cursor) text() string {
	end := bytes.IndexByte(c.data[c.at:], 0)
	if end < 0 {
		c.at, c.short = len(c.data), true
		return ""
	}
	return string(c.take(uint64(end + 1))[:end])
}

// payload reads a length, and gives a cursor over that many bytes.
func (c *cursor) payload() cursor {
	size := uint64(c.u8())
	if size == allOnes {
		size = c.fixed(8)
	}
	return cursor{data: c.take(size), big: c.big}
}

// count reads the length of a list whose entries take a byte or more each.
func (c *cursor) count() int {
	n := c.c64()
	if n > uint64(len(c.data)-c.at) {
		c.bad = true
		return 0
	}
	return int(n)
}

// chunkHeader reads the start of a chunk and adopts its byte order.
func (c *cursor) chunkHeader() {
	mark, order := c.u8(), c.u8()
	c.big = order == bigEndian
	c.bad = !c.short && (mark != chunkMark || !c.big && order != littleEndian)
	c.take(chunkHeaderSize - 2)
}

// fixedSize is the width of a type that is not compressed, or zero.
func (t Type) fixedSize() int {
	switch t {
	case TypeUint8, TypeInt8:
		return 1
	case TypeUint16, TypeInt16:
		return 2
	case TypeFloat:
		return 4
	case TypeDouble:
		return 8
	default:
		return 0
	}
}

func (c *cursor) value() Value {
	t := Type(c.u8())
	if size := t.fixedSize(); size > 0 {
		return Value{t, c.fixed(size)}
	}
	return Value{t, c.c64()}
}

// An encoder appends little-endian fields.
type encoder []byte

func (e encoder) u8(value uint8) encoder   { return append(e, value) }
func (e encoder) u32(value uint32) encoder { return binary.LittleEndian.AppendUint32(e, value) }
func (e encoder) u64(value uint64) encoder { return binary.LittleEndian.AppendUint64(e, value) }

func (e encoder) c64(value uint64) encoder {
	if value == undefined {
		return append(e, allOnes)
	}
	size := (bits.Len64(value) + 7) / 8
	return e.u8(uint8(size)).u64(value)[:len(e)+1+size]
}

// c32 writes the low 32 bits of any integer, so that None becomes the undefined value.
func (e encoder) c32[T ~int | ~int32 | ~uint32 | ~uint64](value T) encoder {
	if uint32(value) == undefined32 {
		return append(e, allOnes)
	}
	return e.c64(uint64(uint32(value)))
}

// text writes a string up to its first NUL, which the format cannot hold.
func (e encoder) text(s string) encoder {
	start := len(e)
	e = append(append(e, s...), 0)
	return e[:start+bytes.IndexByte(e[start:], 0)+1]
}

func (e encoder) value(v Value) encoder {
	e = e.u8(uint8(v.Type))
	switch size := v.Type.fixedSize(); {
	case size > 0:
		return e.u64(v.Bits)[:len(e)+size]
	case v.Type == TypeUint64 || v.Type == TypeInt64 || v.Type == typeLocation:
		return e.c64(v.Bits)
	default:
		return e.c32(v.Bits)
	}
}

// sized fills in the length of the payload from start on, for which one byte was left free.
func (e encoder) sized(start int) encoder {
	size := len(e) - start
	if size < allOnes {
		e[start-1] = uint8(size)
		return e
	}
	e = e.u64(0)
	copy(e[start+8:], e[start:])
	e[start-1] = allOnes
	binary.LittleEndian.PutUint64(e[start:], uint64(size))
	return e
}

func (e encoder) chunkHeader(first, last uint64) encoder {
	return e.u8(chunkMark).u8(littleEndian).u64(first).u64(last)
}
