package cubepl

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cubist/cube"
)

// A Completion is something that can be typed into an expression.
type Completion struct{ Text, Detail string }

// Completions lists the metrics of an experiment, then the functions, the statements and the variables.
func Completions(e *cube.Experiment) (all []Completion) {
	s := newScope(e)
	for _, m := range e.Metrics.List {
		if m.Formula.Init != "" {
			s.parseFormula(m)
		}
		if m.Void || m.Problem != "" || !canName(m.Name) {
			continue
		}
		detail := m.Title
		if m.Unit != "" {
			detail += " (" + m.Unit + ")"
		}
		all = append(all, Completion{reference(m.Name), detail})
	}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		if detail := functions[name].detail; detail != "" {
			all = append(all, Completion{name + "(", detail})
		}
	}
	all = append(all, phrases...)
	for _, c := range coordinates[1:] {
		all = append(all, Completion{"${" + c.name + "}", c.detail})
	}
	for _, name := range slices.Sorted(maps.Keys(builtins)) {
		all = append(all, Completion{"${" + name + "}", builtins[name].detail})
	}
	for _, name := range slices.Sorted(maps.Keys(s.globals)) {
		all = append(all, Completion{"${" + name + "}", "set by an init expression"})
	}
	return all
}

func reference(metric string) string { return "metric::" + metric + "()" }

var phrases = []Completion{
	{"metric::fixed::", "a metric over all locations"},
	{"metric::call::", "a metric at the call path with an id, as in metric::call::time(0, i)"},
	{"{ ${result} = 0; return ${result}; }", "a block of statements"},
	{"if (", "if (condition) { … } elseif (condition) { … } else { … };"},
	{"while (", "while (condition) { … };"},
	{"global(", "share a variable with other expressions"},
	{"return", "ends a block with its value"},
}

func (s *Scope) variableNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(builtins)), maps.Keys(s.globals))
	for _, c := range coordinates[1:] {
		names = append(names, c.name)
	}
	slices.Sort(names)
	return names
}

// suggestion asks whether the nearest of some names was meant, if one is near.
func suggestion(typed string, names []string) (question string) {
	nearest := min(len(typed)/3+1, 3) + 1
	for _, name := range names {
		if len(name) > len(typed)+nearest || len(typed) > len(name)+nearest {
			continue
		}
		if d := editDistance(strings.ToLower(typed), strings.ToLower(name)); d < nearest {
			nearest, question = d, fmt.Sprintf("; did you mean %q?", name)
		}
	}
	return question
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			diagonal, row[j+1] = row[j+1], min(row[j+1]+1, row[j]+1, diagonal+int(truth(a[i] != b[j])))
		}
	}
	return row[len(b)]
}
