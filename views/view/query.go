package view

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

var errSyntax = errors.New("not understood")

// A field ties a parameter of the query to a part of a view.
type field struct {
	key    string
	format func() string
	parse  func(string) error
}

func newField[T any](key string, value *T, format func(T) string, parse func(string) (T, error)) field {
	return field{key, func() string { return format(*value) }, func(text string) error {
		parsed, err := parse(text)
		if err == nil {
			*value = parsed
		}
		return err
	}}
}

func (v *View) fields(metrics *cube.Metrics) []field {
	set := func(key string, value *arrow.Set) field { return newField(key, value, formatSet, parseSet) }
	// Metrics go by name, so that a link means the same under another hierarchy.
	named := func(key string, value *arrow.Set) field {
		return newField(key, value,
			func(s arrow.Set) string { return formatNames(s, metrics) },
			func(text string) (arrow.Set, error) { return parseNames(text, metrics) })
	}
	outline := func(key string, o *Outline, set func(string, *arrow.Set) field) []field {
		return []field{
			set(key, &o.Selected), whole(key+".level", &o.Level), set(key+".open", &o.Opened), set(key+".closed", &o.Closed),
		}
	}
	fields := slices.Concat(
		[]field{
			word("sides", &v.Sides), word("baseline", &v.Baseline), word("subject", &v.Subject), word("scale", (*string)(&v.Scale)),
			flag("linked", &v.Linked), flag("regions", &v.ByRegion), flag("brief", &v.Brief),
		},
		outline("metric", &v.Metrics, named), outline("call", &v.Calls, set), outline("flat", &v.Flat, set),
		outline("callers", &v.Callers, set), outline("system", &v.System, set),
	)
	for _, axis := range Axes {
		key, pane := axis.String(), &v.Panes[axis]
		fields = append(fields,
			word(key+".tab", &pane.Tab), word(key+".mode", &pane.Mode),
			word(key+".sort", &pane.Sort), word(key+".find", &pane.Search), whole(key+".turn", &v.Turns[axis]))
	}
	return append(fields,
		newField("order", &v.Order, formatOrder, parseOrder),
		flag("zeros", &v.Zeros), flag("exact", &v.Exact), word("external", &v.External),
		set("root", &v.Roots), set("prune", &v.Pruned), number("threshold", &v.Threshold),
		whole("focus", &v.Focus), whole("flame", &v.FlameZoom),
		set("picked", &v.Picked), set("zoom", &v.MapZoom), whole("topology", &v.Topology), word("fold", &v.Fold),
		flag("messages", &v.Messages), word("advice", &v.Advice),
		word("band", &v.Band.Context), number("band.low", &v.Band.Low), number("band.high", &v.Band.High),
		word("band.side", &v.Band.Side), flag("band.groups", &v.Band.Groups),
		flag("threads", &v.Threads), word("plot", &v.Plot), flag("absolute", &v.Absolute), flag("inner", &v.Inner),
		word("across", &v.Across.Metric), word("across.of", &v.Across.Of), set("across.call", &v.Across.Call),
	)
}

// Query encodes the view, leaving out what equals the defaults. Nil defaults leave out nothing.
func (v *View) Query(defaults *View, metrics *cube.Metrics) string {
	parts := v.parameters()
	var usual []field
	if defaults != nil {
		usual = defaults.fields(metrics)
	}
	for i, f := range v.fields(metrics) {
		if text := f.format(); usual == nil || text != usual[i].format() {
			parts = append(parts, parameter(f.key, text))
		}
	}
	return strings.Join(parts, "&")
}

func parameter(key, value string) string {
	return key + "=" + strings.ReplaceAll(url.QueryEscape(value), "%2C", ",")
}

// Apply changes what a query mentions, apart from the basis and marks. Its error names the parts that it had to pass
// over.
func (v *View) Apply(query url.Values, metrics *cube.Metrics) error {
	var faults []string
	for _, f := range v.fields(metrics) {
		if text := query.Get(f.key); query.Has(f.key) && !v.isMarked(f.key, text) && f.parse(text) != nil {
			faults = append(faults, f.key)
		}
	}
	if faults != nil {
		return fmt.Errorf("part of the link does not fit this profile and was left out: %s", strings.Join(faults, ", "))
	}
	return nil
}

func word(key string, value *string) field {
	return newField(key, value, func(s string) string { return s }, func(s string) (string, error) { return s, nil })
}

func flag(key string, value *bool) field {
	return newField(key, value, strconv.FormatBool, strconv.ParseBool)
}

func whole(key string, value *int32) field {
	return newField(key, value, func(n int32) string { return strconv.Itoa(int(n)) }, func(text string) (int32, error) {
		n, err := strconv.ParseInt(text, 10, 32)
		return int32(n), err
	})
}

func number(key string, value *float64) field {
	format := func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
	return newField(key, value, format, func(text string) (float64, error) {
		v, err := strconv.ParseFloat(text, 64)
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return 0, errSyntax
		}
		return v, err
	})
}

func formatOrder(order [3]Axis) string { return fmt.Sprintf("%s,%s,%s", order[0], order[1], order[2]) }

func parseOrder(text string) (order [3]Axis, err error) {
	words := strings.Split(text, ",")
	if len(words) != len(order) {
		return order, errSyntax
	}
	for i, word := range words {
		if order[i].UnmarshalText([]byte(word)) != nil || slices.Contains(order[:i], order[i]) {
			return order, errSyntax
		}
	}
	return order, nil
}

func formatNames(set arrow.Set, metrics *cube.Metrics) string {
	var names []string
	for id := range set.Within(0, metrics.Len()).All() {
		names = append(names, url.PathEscape(metrics.List[id].Name))
	}
	return strings.Join(names, ",")
}

// parseNames passes over unknown names, unless none is known.
func parseNames(text string, metrics *cube.Metrics) (arrow.Set, error) {
	var ids []cube.ID
	for escaped := range strings.SplitSeq(text, ",") {
		if name, err := url.PathUnescape(escaped); err == nil && metrics.Find(name) != cube.None {
			ids = append(ids, metrics.Find(name))
		}
	}
	if ids == nil && text != "" {
		return nil, errSyntax
	}
	return arrow.SetOf(ids...), nil
}
