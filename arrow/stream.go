package arrow

import (
	"io"
	"runtime"
	"sync"
)

// streamBytes bounds the buffers of one [Pipeline], unless two chunks are larger than that.
const streamBytes = 16 << 20

// Pipeline hands n chunks to use in order, and meanwhile fills the next ones on all cores, under [Guard]. The values
// that hold the chunks, of about chunkBytes each, are used over and over.
func Pipeline[T any](n, chunkBytes int, fill func(chunk int, into *T) error, use func(*T) error) error {
	type slot struct {
		value  T
		filled chan error
	}
	ring := make([]slot, min(n, max(2, min(2*runtime.GOMAXPROCS(0)+2, streamBytes/max(1, chunkBytes)))))
	var fillers sync.WaitGroup
	defer fillers.Wait() // the caller may unmap what they read
	start := func(chunk int) {
		s := &ring[chunk%len(ring)]
		fillers.Go(func() { s.filled <- Guard(func() error { return fill(chunk, &s.value) }) })
	}
	for i := range ring {
		ring[i].filled = make(chan error, 1)
		start(i)
	}
	for chunk := range n {
		s := &ring[chunk%len(ring)]
		if err := <-s.filled; err != nil {
			return err
		}
		if err := use(&s.value); err != nil {
			return err
		}
		if next := chunk + len(ring); next < n {
			start(next)
		}
	}
	return nil
}

// Stream is a [Pipeline] into a writer. fill gets a buffer of the given size, and returns the chunk.
func Stream(w io.Writer, n, bufferBytes int, fill func(chunk int, buffer []byte) ([]byte, error)) error {
	type slot struct{ buffer, chunk []byte }
	return Pipeline(n, bufferBytes, func(chunk int, s *slot) (err error) {
		if s.buffer == nil {
			s.buffer = NewCells(bufferBytes/CellBytes + 1)[:bufferBytes]
		}
		s.chunk, err = fill(chunk, s.buffer)
		return err
	}, func(s *slot) error {
		_, err := w.Write(s.chunk)
		return err
	})
}

// ReadInto is [Table.Read] for a caller that wants its own copy of the cells.
func (t *Table) ReadInto(row, from int, dst Cells) error {
	cells, err := t.Read(row, from, dst)
	if err == nil && len(dst) > 0 && &cells[0] != &dst[0] {
		copy(dst, cells)
	}
	return err
}
