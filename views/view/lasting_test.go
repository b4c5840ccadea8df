package view

import (
	"net/url"
	"slices"
	"testing"

	"cubist/cube"
)

func FuzzMarks(f *testing.F) {
	var marks Marks
	for _, name := range []string{"main", "twin", "twin", "twin"} {
		marks.Add(Mark{}, name)
	}
	of := func(List) *Marks { return &marks }
	f.Add("call=~" + marks.Of(3).String() + "." + marks.Of(1).String() + ".unknown&flame=~")
	f.Fuzz(func(t *testing.T, text string) {
		var read, again View
		query, _ := url.ParseQuery(text)
		read.ApplyMarks(query, of)
		query, _ = url.ParseQuery(read.LastingQuery(&View{}, &cube.Metrics{}, of))
		again.ApplyMarks(query, of)
		if !slices.Equal(again.Calls.Selected, read.Calls.Selected) || again.Focus != read.Focus {
			t.Errorf("%v became %v", read, again)
		}
	})
}
