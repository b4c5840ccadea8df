package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Token returns the token that a data directory keeps, so that links outlive a restart. It makes both if need be.
// Without a directory, it returns a new token and writes nothing.
func Token(dataDir string) (string, error) {
	if dataDir == "" {
		return rand.Text(), nil
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(dataDir, "token")
	kept, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		token := rand.Text()
		return token, os.WriteFile(path, []byte(token+"\n"), 0o600)
	}
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(kept))
	if token == "" {
		return "", fmt.Errorf("%s: the file is empty; delete it to get a new token", path)
	}
	return token, os.Chmod(path, 0o600)
}
