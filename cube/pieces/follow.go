package pieces

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// A Follower reads the file of a piece while it is being written, on this host or another.
type Follower struct {
	Path  string
	Piece Piece

	// start is the length and checksum of the first frame. It tells a file that was replaced, which inode numbers and
	// times do not on every file system.
	start [headerBytes]byte
	used  int64
}

// Poll applies the frames that have arrived, and reports whether there were any. It opens the file each time, since
// only then does NFS look for what other hosts wrote.
func (f *Follower) Poll() (changed bool, err error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	var start [headerBytes]byte
	if _, err := file.ReadAt(start[:], 0); errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	piece, from := f.Piece, f.used
	if start != f.start {
		piece, from = Piece{}, 0
	}
	if _, err := file.Seek(from, io.SeekStart); err != nil {
		return false, err
	}
	used, err := piece.Consume(file)
	if used > 0 {
		f.Piece, f.start, f.used = piece, start, from+int64(used)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", f.Path, err)
	}
	return used > 0, err
}
