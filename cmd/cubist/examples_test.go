package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range rootCommand().Commands() {
		if !command.Hidden && !strings.Contains(command.Example, "cubist "+command.Name()) {
			t.Errorf("cubist %s has no example", command.Name())
		}
	}
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n.*?```")
	// An invocation may follow a launcher or a variable, and ends where the shell would take over.
	invocation = regexp.MustCompile(`(?m)(?:^ *|\(|(?:--|srun|\d|=\S+) )cubist ((?:"[^"]*"|'[^']*'|\\\n|[^\n#|&;>)"'])+)`)
	word       = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'\\])+`)
)

func TestShownCommandsAreUnderstood(t *testing.T) {
	var shown []string
	for _, command := range rootCommand().Commands() {
		shown = append(shown, command.Example)
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		shown = append(shown, shellBlock.FindAllString(string(text), -1)...)
	}
	found := invocation.FindAllStringSubmatch(strings.Join(shown, "\n"), -1)
	if len(found) < len(commands) {
		t.Fatalf("only %d commands were found", len(found))
	}
	for _, match := range found {
		if err := understand(word.FindAllString(match[1], -1)); err != nil {
			t.Errorf("cubist %s: %v", match[1], err)
		}
	}
}

func understand(words []string) error {
	for i, quoted := range words {
		words[i] = strings.Trim(quoted, `"'`)
	}
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	command, rest, err := root.Find(words)
	if err != nil || command.DisableFlagParsing {
		return err
	}
	command.InitDefaultHelpFlag()
	if err := command.ParseFlags(rest); err != nil {
		return err
	}
	if strings.ContainsAny(strings.Join(rest, ""), "*{") { // the shell makes several paths of these
		return nil
	}
	return command.ValidateArgs(command.Flags().Args())
}
