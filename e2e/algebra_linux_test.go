package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/cubex"
)

// openTerminal returns both ends of a pseudo terminal.
func openTerminal(t *testing.T) (screen, device *os.File) {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("there are no pseudo terminals: %v", err)
	}
	t.Cleanup(func() { screen.Close() })
	if err := unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err != nil {
		t.Fatal(err)
	}
	if device, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		t.Fatal(err)
	}
	return screen, device
}

// slowProfile writes a small profile whose mean has 8 GB of values, since those of a derived metric get stored.
func slowProfile(t *testing.T) string {
	t.Helper()
	e := cubetest.New("main("+strings.Repeat("f ", 100_000)+")", 100, 100)
	e.Metrics = cube.Metrics{Tree: cube.NewTree([]cube.ID{cube.None}), List: []*cube.Metric{{
		Name: "wave", Type: cube.PrederivedExclusive,
		Formula: cube.Formula{Expression: "sin(${calculation::sysres::id} * ${calculation::callpath::id})"},
	}}}
	file, err := os.Create(filepath.Join(t.TempDir(), "slow.cubex"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := cubex.Write(file, e); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func TestProgressShowsAndAnInterruptLeavesNothing(t *testing.T) {
	profile := slowProfile(t)
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if signal.Ignored(sent) { // as in a shell's background job, and then by the command too
			continue
		}
		dir := t.TempDir()
		screen, device := openTerminal(t)
		cmd := exec.CommandContext(t.Context(), binary, "mean", profile, profile, "-o", filepath.Join(dir, "out.cubex"))
		cmd.Stderr = device
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		device.Close()
		shown, err := bufio.NewReader(screen).ReadString(']')
		if err != nil || !strings.Contains(shown, "\rout.cubex [") {
			t.Fatalf("the terminal shows %q: %v", shown, err)
		}
		if err := cmd.Process.Signal(sent); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != sent {
			t.Errorf("after the signal %q it ended with %v", sent, err)
		}
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("the signal %q left %v: %v", sent, left, err)
		}
	}
}
