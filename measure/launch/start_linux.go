//go:build amd64 && cgo

package launch

/*
#cgo CFLAGS: -I${SRCDIR}/../probe/src
#include <signal.h>
#include "layout.h"

static uint64_t ignored;

// This runs before Go's runtime installs its handlers, after which nobody knows what the parent had ignored.
__attribute__((constructor)) static void note_ignored(void) {
  for (int number = 1; number < 32; number++) {
    struct sigaction action;
    if (!sigaction(number, 0, &action) && action.sa_handler == SIG_IGN) ignored |= 1ull << number;
  }
}

static int was_ignored(int number) { return ignored >> number & 1; }

static void die_of(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, 0);
  raise(number);
}
*/
import "C"

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cubist/cube/text"
	"cubist/measure/result"
)

func supported() error { return nil }

// checkFileLimit says why the probe will find no memory, which the kernel counts as a file.
func checkFileLimit() error {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && limit.Cur < C.sizeof_struct_segment {
		return fmt.Errorf("the probe needs a file size limit (ulimit -f) of %s", text.Readable(C.sizeof_struct_segment, "bytes"))
	}
	return nil
}

// ignoreAsBefore ignores the signals that this process was started ignoring, so that the program inherits that.
func ignoreAsBefore() {
	for number := range syscall.Signal(32) {
		if C.was_ignored(C.int(number)) != 0 && number != syscall.SIGCHLD {
			signal.Ignore(number)
		}
	}
}

func (p *plan) replace() error {
	if p.settings != nil {
		p.set("CUBIST_TARGET=" + strconv.Itoa(os.Getpid()))
	}
	ignoreAsBefore()
	return fmt.Errorf("%s: %w", p.path, syscall.Exec(p.path, p.command, p.environment))
}

// supervise runs the program as a child, so that the profile and its summary are there before the shell goes on.
func (p *plan) supervise() error {
	ignoreAsBefore()
	signals := make(chan os.Signal, 16)
	for _, s := range []os.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM,
	} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	p.set("CUBIST_LAUNCHER=" + strconv.Itoa(os.Getpid()))
	runtime.LockOSThread() // the child is killed when the thread that started it ends
	child, err := os.StartProcess(p.path, p.command, &os.ProcAttr{
		Env: p.environment, Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
		Sys: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		return err
	}
	go forward(signals, child)
	state, err := child.Wait()
	if err != nil {
		return err
	}
	result.Report(*p.settings, p.awaitCollector(), os.Stderr)
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) // the core that matters is the program's
		C.die_of(C.int(status.Signal()))
	}
	os.Exit(state.ExitCode())
	return nil
}

// forward passes signals on, apart from those of the keyboard, which the terminal sends to the child as well.
func forward(signals <-chan os.Signal, child *os.Process) {
	for s := range signals {
		if !slices.Contains([]os.Signal{syscall.SIGINT, syscall.SIGQUIT}, s) || !inForeground() {
			_ = child.Signal(s)
		}
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// awaitCollector waits until what was killed is saved. It does not wait for processes that the program left running,
// and reports false if there are any.
func (p *plan) awaitCollector() (over bool) {
	const patience, leftRunning = 30 * time.Second, 2 * time.Second
	for start := time.Now(); time.Since(start) < patience; time.Sleep(time.Millisecond) {
		connection, err := net.Dial("unix", "@"+p.socket)
		if err == nil {
			_ = connection.SetDeadline(start.Add(patience))
			_, _ = io.WriteString(connection, "w")
			_, _ = io.Copy(io.Discard, connection)
			_ = connection.Close()
		}
		if err == nil && time.Since(start) > leftRunning || err != nil && !isSaving(p.socket) {
			return err != nil
		}
	}
	return false
}

// isSaving reports whether a collector that takes no more connections is still writing.
func isSaving(socket string) bool {
	connection, err := net.Dial("unix", "@"+socket+"-saving")
	if err == nil {
		_ = connection.Close()
	}
	return err == nil
}
