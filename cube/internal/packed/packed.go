// Package packed unpacks gzipped input into memory, within bounds.
package packed

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// Real anchors shrink about 50 times.
const (
	maxUnpacked      = 2 << 30
	alwaysUnpacked   = 64 << 20
	maxUnpackedRatio = 200
)

var gzipMagic = []byte{0x1f, 0x8b}

// Unpack returns b, or its content if it is gzipped.
func Unpack(b []byte) ([]byte, error) {
	if !bytes.HasPrefix(b, gzipMagic) {
		return b, nil
	}
	limit := min(maxUnpacked, max(alwaysUnpacked, maxUnpackedRatio*int64(len(b))))
	var unpacked []byte
	reader, err := gzip.NewReader(bytes.NewReader(b))
	if err == nil {
		unpacked, err = io.ReadAll(io.LimitReader(reader, limit+1))
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the file is cut off inside its gzip data")
	case err != nil:
		return nil, fmt.Errorf("the gzip data is damaged: %w", err)
	case int64(len(unpacked)) > limit:
		return nil, fmt.Errorf("the gzip data unpacks to more than %d MB; unpack it first", limit>>20)
	}
	return unpacked, nil
}

// Start returns the first bytes of what a reader holds, unpacked if it is gzipped. It leaves errors to the reader that
// comes next.
func Start(r io.Reader) []byte {
	const enough = 512
	buffered := bufio.NewReader(r)
	if magic, _ := buffered.Peek(len(gzipMagic)); bytes.Equal(magic, gzipMagic) {
		if unpacked, err := gzip.NewReader(buffered); err == nil {
			buffered = bufio.NewReader(unpacked)
		}
	}
	start, _ := buffered.Peek(enough)
	return start
}
