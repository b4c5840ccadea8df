// Package glossary explains metrics, in one plain sentence each, to people who are not performance analysts.
package glossary

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed metrics.txt
var metricsText string

var sentences = sync.OnceValue(func() map[string]string {
	byName := make(map[string]string)
	for line := range strings.Lines(metricsText) {
		if names, sentence, ok := parseEntry(line); ok {
			for _, name := range names {
				byName[name] = sentence
			}
		}
	}
	return byName
})

func parseEntry(line string) (names []string, sentence string, ok bool) {
	head, sentence, ok := strings.Cut(line, ": ")
	return strings.Fields(head), strings.TrimSpace(sentence), ok && !strings.HasPrefix(line, "#")
}

// Explain describes the metric that Score-P, Scalasca, PAPI, perf or getrusage calls uniqName.
// A sentence describes the metric with its child metrics included, so it holds before and after remapping.
func Explain(uniqName string) (sentence string, ok bool) {
	if sentence, ok := sentences()[uniqName]; ok {
		return sentence, true
	}
	for _, family := range []func(string) (string, bool){explainDelay, explainPAPICache, explainPerfCache} {
		if sentence, ok := family(uniqName); ok {
			return sentence, true
		}
	}
	return "", false
}
