package cubex

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
)

// The archive is walked by hand because archive/tar refuses two things that CUBE's writers do: checksums that are 32
// too low, and a block of zeros after a member whose size is a multiple of the block size.

const blockSize = 512

var errCutOff = errors.New("the file is cut off")

func isHeader(b []byte) bool { return len(b) >= blockSize && string(b[257:262]) == "ustar" }

// members returns the content of each file in a tar archive by its base name. Of two equal names the later wins.
func members(archive []byte) (map[string][]byte, error) {
	found := map[string][]byte{}
	extendedSize, ended := int64(-1), false
	for rest := archive; len(rest) > 0; {
		if zeros := len(rest) - len(bytes.TrimLeft(rest, "\x00")); zeros > 0 {
			rest, ended = rest[zeros:], zeros >= blockSize
			continue
		}
		offset := len(archive) - len(rest)
		if len(rest) < blockSize {
			return nil, fmt.Errorf("%w inside the header at byte %d", errCutOff, offset)
		}
		header, body := rest[:blockSize], rest[blockSize:]
		name, size, ok := parseHeader(header)
		if !ok {
			return nil, fmt.Errorf("the archive is damaged: there is no tar header at byte %d", offset)
		}
		if extendedSize >= 0 {
			size, extendedSize = extendedSize, -1
		}
		size = trueSize(body, size)
		if size > int64(len(body)) {
			return nil, fmt.Errorf("%w: %q should have %d bytes, and has %d", errCutOff, name, size, len(body))
		}
		switch content := body[:size]; header[156] {
		case 'x':
			extendedSize = paxSize(content)
		case '0', 0:
			found[path.Base(name)] = content
		}
		rest, ended = body[size:], false
	}
	if !ended {
		return nil, fmt.Errorf("%w: the archive has no end mark", errCutOff)
	}
	return found, nil
}

func parseHeader(header []byte) (name string, size int64, ok bool) {
	name, _, _ = strings.Cut(string(header[:100]), "\x00")
	field := header[124:136]
	if field[0] == 0x80 { // GNU tar's binary form, for 8 GiB and more
		for _, digit := range field[5:] {
			size = size<<8 | int64(digit)
		}
		return name, size, isHeader(header)
	}
	size, err := strconv.ParseInt(strings.Trim(string(field), " \x00"), 8, 64)
	return name, size, err == nil && size >= 0 && isHeader(header)
}

// paxSize returns the size that an extended header gives the next member, or -1.
func paxSize(records []byte) int64 {
	for record := range bytes.Lines(records) {
		if _, text, ok := strings.Cut(strings.TrimSpace(string(record)), " size="); ok {
			if size, err := strconv.ParseInt(text, 10, 64); err == nil {
				return size
			}
		}
	}
	return -1
}

// trueSize corrects the size of compressed data, for which CubeW states what it would have been uncompressed.
func trueSize(body []byte, stated int64) int64 {
	table, streams, err := streamTable(body)
	if err != nil {
		return stated
	}
	var end uint64
	for i := range table.len() {
		if _, offset, length := table.entry(i); length > 0 {
			if offset > uint64(len(streams)) || length > uint64(len(streams))-offset {
				return stated
			}
			end = max(end, offset+length)
		}
	}
	if next := bytes.TrimLeft(streams[end:], "\x00"); len(next) > 0 && !isHeader(next) {
		return stated
	}
	return int64(len(body)-len(streams)) + int64(end)
}
