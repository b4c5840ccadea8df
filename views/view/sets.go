package view

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"

	"cubist/arrow"
	"cubist/cube/text"
)

const (
	plainRanges    = 48       // more than these are packed
	packedMark     = "_"      // starts a packed set
	maxPackedBytes = 16 << 20 // after inflating
)

// formatSet writes a set as in "3.7-9.12", or a large one as its deflated gaps and lengths.
func formatSet(set arrow.Set) string {
	if len(set) > plainRanges {
		return packSet(set)
	}
	return text.Ranges(set, "-", ".")
}

func packSet(set arrow.Set) string {
	var steps []byte
	end := int32(0)
	for _, r := range set {
		steps = binary.AppendUvarint(binary.AppendUvarint(steps, uint64(r.From-end)), uint64(r.To-r.From))
		end = r.To
	}
	var packed bytes.Buffer
	_ = flate.StatelessDeflate(&packed, steps, true, nil) // a buffer does not fail
	return packedMark + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

func parseSet(text string) (arrow.Set, error) {
	if packed, ok := strings.CutPrefix(text, packedMark); ok {
		return unpackSet(packed)
	}
	var ranges arrow.Set
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' }) {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		from, fromErr := strconv.ParseUint(first, 10, 30)
		to, toErr := strconv.ParseUint(last, 10, 30)
		if fromErr != nil || toErr != nil || to < from {
			return nil, errSyntax
		}
		ranges = append(ranges, arrow.Range{From: int32(from), To: int32(to) + 1})
	}
	return ranges.Union(nil), nil
}

func unpackSet(text string) (set arrow.Set, err error) {
	inflater := flate.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(text)))
	steps, err := io.ReadAll(io.LimitReader(inflater, maxPackedBytes+1))
	if err != nil || len(steps) > maxPackedBytes {
		return nil, errSyntax
	}
	var bounds [2]uint64
	for reader := bytes.NewReader(steps); reader.Len() > 0; {
		for i := range bounds {
			step, err := binary.ReadUvarint(reader)
			if bounds[i] = bounds[1-i] + step; err != nil || max(step, bounds[i]) > math.MaxInt32 {
				return nil, errSyntax
			}
		}
		set = set.Append(int32(bounds[0]), int32(bounds[1]))
	}
	return set, nil
}
