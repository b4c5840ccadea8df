package regression

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"cubist/cube/compare"
	"cubist/cube/names"
	"cubist/cube/text"
)

// Sentence gives the verdict and its reason.
func (v *Verdict) Sentence() string {
	what := "the run's " + v.Metric
	if v.Metric != "time" {
		what = v.Metric + " per process"
	}
	sentence := fmt.Sprintf("%s went from %s to %s (%s)", what, v.amount(v.Before), v.amount(v.After), percent(v.Before, v.After))
	switch limit := fmt.Sprintf("the limit of %g%%", v.MaxPercent); {
	case v.Regressed:
		return sentence + ", which is over " + limit
	case v.isOverLimit():
		return sentence + ", which is over " + limit + " but within the baselines' noise"
	default:
		return sentence + ", which is within " + limit
	}
}

// Markdown is the verdict for a pull request.
func (v *Verdict) Markdown() string {
	var out strings.Builder
	heading, sentence := "No regression", v.Sentence()
	if v.Regressed {
		heading = "Regression"
	}
	if v.Metric == "time" {
		sentence = "T" + sentence[1:]
	}
	fmt.Fprintf(&out, "### %s\n\n%s.", heading, plain(sentence))
	if v.Baselines > 1 {
		fmt.Fprintf(&out, " The baseline is the mean of %d runs, whose noise explains up to %s.", v.Baselines, v.amount(v.Noise))
	}
	out.WriteString("\n")
	for _, warning := range v.Warnings {
		fmt.Fprintf(&out, "\n> %s\n", plain(warning))
	}
	v.table(&out, "More", v.Changes.Increases.Largest)
	v.table(&out, "Less", v.Changes.Decreases.Largest)
	return out.String()
}

func (v *Verdict) table(out *strings.Builder, direction string, changes []compare.ReportedChange) {
	const leastShare = 0.01
	changes = slices.DeleteFunc(slices.Clone(changes), func(c compare.ReportedChange) bool {
		return c.WithinSpread || c.Difference == nil || c.Share != nil && *c.Share < leastShare
	})
	if len(changes) > 0 {
		fmt.Fprintf(out, "\n| %s %s per process | Before | After | Change |\n| --- | --: | --: | --: |\n", direction, plain(v.Metric))
	}
	for _, c := range changes {
		before, after := orZero(c.Before), orZero(c.After)
		change := string(c.State)
		if c.State == compare.Kept {
			change = percent(before, after)
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s (%s) |\n", code(names.Path(c.Callpath)), v.amount(before), v.amount(after),
			text.Readable(*c.Difference, v.Changes.Unit).Signed(), change)
	}
}

func orZero(value *float64) float64 {
	if value == nil {
		return 0
	}
	return *value
}

func (v *Verdict) amount(value float64) string { return text.Readable(value, v.Changes.Unit).String() }

func percent(before, after float64) string {
	switch before {
	case after:
		return "no change"
	case 0:
		return "from nothing"
	}
	return fmt.Sprintf("%+.1f%%", 100*(after-before)/math.Abs(before))
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#@$!]")

// plain keeps a name from being taken for markup.
func plain(s string) string { return markup.ReplaceAllString(text.Terminal(s), `\$0`) }

// code does so in a table's cell, and also keeps it from mentioning anyone.
func code(s string) string {
	return "`" + strings.NewReplacer("`", "'", "|", `\|`).Replace(text.Terminal(s)) + "`"
}
