package arrow

import (
	"io"
	"runtime"
	"sync"
)

// streamBytes bounds the buffers of one [Stream], unless two chunks are larger than that.
const streamBytes = 16 << 20

// Stream writes n chunks in order, and meanwhile fills the next ones on all cores, under [Guard]. fill gets a buffer
// of the given size, and returns the chunk.
func Stream(w io.Writer, n, bufferBytes int, fill func(chunk int, buffer []byte) ([]byte, error)) error {
	type slot struct {
		buffer, chunk []byte
		filled        chan error
	}
	ring := make([]slot, min(n, max(2, min(2*runtime.GOMAXPROCS(0)+2, streamBytes/max(1, bufferBytes)))))
	var fillers sync.WaitGroup
	defer fillers.Wait() // the caller may unmap what they read
	start := func(chunk int) {
		s := &ring[chunk%len(ring)]
		fillers.Go(func() {
			s.filled <- Guard(func() (err error) {
				s.chunk, err = fill(chunk, s.buffer)
				return err
			})
		})
	}
	for i := range ring {
		ring[i] = slot{buffer: NewCells(bufferBytes/CellBytes + 1)[:bufferBytes], filled: make(chan error, 1)}
		start(i)
	}
	for chunk := range n {
		s := &ring[chunk%len(ring)]
		if err := <-s.filled; err != nil {
			return err
		}
		if _, err := w.Write(s.chunk); err != nil {
			return err
		}
		if next := chunk + len(ring); next < n {
			start(next)
		}
	}
	return nil
}

// ReadInto is [Table.Read] for a caller that wants its own copy of the cells.
func (t *Table) ReadInto(row, from int, dst Cells) error {
	cells, err := t.Read(row, from, dst)
	if err == nil && len(dst) > 0 && &cells[0] != &dst[0] {
		copy(dst, cells)
	}
	return err
}
