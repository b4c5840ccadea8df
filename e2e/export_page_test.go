package e2e

import (
	"regexp"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

func TestAnExportedPageHasTheTotalAndHomesOnlyIfAsked(t *testing.T) {
	visits := regexp.MustCompile(`aria-selected="true"[^>]* data-value="([^"]+)"`)
	for _, name := range []string{"traces/message-tags", "profiles/deep-recursion.cubex", "tau/flat", "tau/merged"} {
		path := cubetest.Corpus(t, name)
		page := string(contentOf(t, exported(t, path, ".html", "--metric=visits")))
		for _, unwanted := range []string{"/home/", "<script", `class="notice"`, "about:invalid"} {
			if strings.Contains(page, unwanted) {
				t.Errorf("the page of %s has %s", name, unwanted)
			}
		}
		got := record{"value": visits.FindStringSubmatch(page)[1]}.number(t, "value")
		if want := metricTotals(t, path)["visits"]; got != want {
			t.Errorf("the page of %s has %v visits, not %v", name, got, want)
		}
		// TAU has homes in its metadata. The others have them only in the names of source files, which a page seldom shows.
		revealed := string(contentOf(t, exported(t, path, ".html", "--reveal=homes,commands")))
		if strings.HasPrefix(name, "tau/") && !strings.Contains(revealed, "/home/") {
			t.Errorf("the page of %s has no home directory though it was asked to", name)
		}
	}
}
