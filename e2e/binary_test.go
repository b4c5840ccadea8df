// Package e2e tests the built binary.
package e2e

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "cubist-e2e")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "cubist")
	_ = os.Setenv("XDG_DATA_HOME", dir+"/data") // a server must not open the library of whoever runs the tests
	status := 1
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/cubist").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%s%v\n", output, err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// run returns what the binary prints and its exit status.
func run(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, status := run(t, args...)
	if status != 0 {
		t.Fatalf("cubist %s: status %d: %s", strings.Join(args, " "), status, stderr)
	}
	return stdout
}

// A record is a row of CSV by column name.
type record map[string]string

func (r record) number(t *testing.T, column string) float64 {
	t.Helper()
	if r[column] == "" {
		return 0
	}
	v, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func parseCSV(t *testing.T, text string) (records []record) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		r := record{}
		for i, name := range rows[0] {
			r[name] = row[i]
		}
		records = append(records, r)
	}
	return records
}

func dump(t *testing.T, path, by string, flags ...string) []record {
	t.Helper()
	return parseCSV(t, mustRun(t, append([]string{"dump", path, "--by", by, "--format", "csv"}, flags...)...))
}
