package static

import (
	"slices"
	"testing"
)

func TestAPageLoadsWhatItImportsAndNoMore(t *testing.T) {
	modules := Modules("experiment.js")
	if !slices.Contains(modules, "share.js") || slices.Contains(modules, "people.js") {
		t.Errorf("the panes load %v", modules)
	}
}
