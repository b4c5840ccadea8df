package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cubist/cube"
	"cubist/cube/cubex"
	"cubist/cube/export"
	"cubist/cube/output"
	"cubist/cube/text"
)

// A destination is the file that a command writes.
type destination struct {
	path  string
	force bool
}

// outputFlags adds -o and --force to a command, and has it fail before it does any work if the path is taken.
func outputFlags(cmd *cobra.Command, d *destination) {
	cmd.Flags().StringVarP(&d.path, "output", "o", "", "write to this `FILE`")
	cmd.Flags().BoolVarP(&d.force, "force", "f", false, "replace the output file if it exists")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if d.path == "" {
			return errors.New("name the file to write with -o FILE")
		}
		if err := output.Check(d.path, d.force); err != nil {
			return failure{suggestForce(err)}
		}
		return nil
	}
}

func suggestForce(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w; add --force to replace it", err)
	}
	return err
}

// profileFlags is outputFlags for a command that writes a .cubex file and nothing else.
func profileFlags(cmd *cobra.Command, d *destination) {
	outputFlags(cmd, d)
	checkPath := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := d.checkIsProfile(); err != nil {
			return err
		}
		return checkPath(cmd, args)
	}
}

func (d *destination) checkIsProfile() error {
	if format, err := export.FormatOf(d.path); d.isPage() || err == nil && format.Extension != ".cubex" {
		return fmt.Errorf("%s: this command writes a .cubex file, which cubist export then converts", d.path)
	}
	return nil
}

func (d *destination) isPage() bool { return strings.EqualFold(filepath.Ext(d.path), ".html") }

// writeProfile writes an experiment as a .cubex file.
func (d *destination) writeProfile(e *cube.Experiment) error {
	return d.write(func(w io.Writer) error { return cubex.Write(w, e) })
}

// write makes the file from what produce writes. After an error or an interrupt there is no trace of it. The writer is
// not buffered, and is a [cubex.Expecter].
func (d *destination) write(produce func(io.Writer) error) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, endingSignals()...)
	defer signal.Stop(signals)
	file, err := output.Create(d.path, d.force)
	if err != nil {
		return suggestForce(err)
	}
	defer file.Discard()
	done := make(chan error, 1)
	go func() { done <- produce(file) }()

	bar := newProgressBar(d.path)
	defer bar.erase()
	for {
		select {
		case <-bar.ticks:
			bar.draw(file.Progress())
		case received := <-signals:
			file.Discard()
			bar.erase()
			dieOf(received)
		case err := <-done:
			if err != nil {
				return err
			}
			return suggestForce(file.Commit())
		}
	}
}

// endingSignals are those that would end the process. One that is ignored, as under nohup, stays so.
func endingSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)
}

// dieOf ends the process as the signal would have, which tells a shell to stop its script as well.
func dieOf(received os.Signal) {
	signal.Reset(received)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
		time.Sleep(time.Second) // another thread may be the one to get it
	}
	os.Exit(exitFailed)
}

// A progressBar takes one line of standard error. It never ticks unless that is a terminal.
type progressBar struct {
	ticks <-chan time.Time
	name  string
	drawn int // characters
}

func newProgressBar(path string) *progressBar {
	bar := &progressBar{name: text.Terminal(filepath.Base(path))}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		bar.ticks = time.Tick(150 * time.Millisecond)
	}
	return bar
}

// during does some work, and redraws the bar until that is done.
func (b *progressBar) during(work, redraw func()) {
	defer b.erase()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return
		case <-b.ticks:
			redraw()
		}
	}
}

// gauge draws a fraction.
func gauge(done float64) string {
	const steps = 20
	full := int(steps * min(done, 1))
	return "[" + strings.Repeat("#", full) + strings.Repeat("-", steps-full) + "]"
}

func (b *progressBar) draw(written, expected int64) {
	amount := text.Readable(float64(written), "bytes").String()
	if expected > 0 {
		amount = fmt.Sprintf("%s %s of %s",
			gauge(float64(written)/float64(expected)), amount, text.Readable(float64(expected), "bytes"))
	}
	b.show(fmt.Sprintf("%.28s %s", b.name, amount))
}

func (b *progressBar) show(line string) {
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		line = fmt.Sprintf("%.*s", width-1, line) // a line that wraps cannot be drawn over
	}
	b.drawn = max(b.drawn, utf8.RuneCountInString(line))
	fmt.Fprintf(os.Stderr, "\r%-*s", b.drawn, line)
}

func (b *progressBar) erase() {
	if b.drawn > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", b.drawn, "")
	}
}
