package compile

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"cubist/cube/output"
	"cubist/cube/text"
)

// Wrap writes a script into a folder that stands for `cubist cc COMPILER`, and returns its absolute path.
func Wrap(dir, compiler string, o Options) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	found, err := exec.LookPath(compiler)
	if err != nil {
		return "", err
	}
	if found, err = filepath.Abs(found); err != nil {
		return "", err
	}
	path, err := filepath.Abs(filepath.Join(dir, "cubist-"+filepath.Base(compiler)))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	command := text.ShellWord(self) + " cc"
	if o.NoFunctions {
		command += " --no-functions"
	}
	script := fmt.Appendf(nil, "#!/bin/sh\nexec %s %s \"$@\"\n", command, text.ShellWord(found))
	if err := output.ReplaceWith(path, script); err != nil {
		return "", err
	}
	return path, os.Chmod(path, 0o755)
}
