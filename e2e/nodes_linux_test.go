package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
)

// Open MPI starts its daemon for the other node through this script, which like ssh passes on no variable. The node is
// this machine, reached over loopback.
const otherNode = `#!/bin/sh
shift
echo "$*" >> started-with
exec env -i PATH="$PATH" HOME="$HOME" sh -c "$*"
`

func TestOpenMPIPassesTheMeasurementToOtherNodes(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for name, c := range map[string]struct{ env, options []string }{
		"option":    {nil, []string{"-x", "OWN"}},
		"parameter": {nil, []string{"--mca", "mca_base_env_list", "OWN"}},
		"variable":  {[]string{"OMPI_MCA_mca_base_env_list=OWN"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, append(c.env, "CUBIST_TOKEN=sesame", "OWN=kept", "OMPI_MCA_plm_rsh_agent=./agent",
				"OMPI_MCA_if_base_do_not_resolve=1", "OMPI_MCA_oob_tcp_if_include=lo")...)
			if err := os.WriteFile(l.path("agent"), []byte(otherNode), 0o700); err != nil {
				t.Fatal(err)
			}
			l.must("gcc", "-fopenmp", sharedProgram(t, "tasks.c"), "-o", "app")
			program := []string{"--host", "other", "-n", "1", "sh", "-c", `./app; echo "$CUBIST_TOKEN"`}
			o := l.must(measured(slices.Concat([]string{"--server", server.URL, "--", openMPI.launcher},
				c.options, program, []string{":"}, program)...)...)
			if o.stdout != "sesame\nsesame\n" || strings.Contains(string(contentOf(t, l.path("started-with"))), "sesame") {
				t.Errorf("the ranks printed %q, or the token was on a command line", o.stdout)
			}
			l.profile("out/profile.cubex").wantExactly("visits", map[string]float64{"app": 2})
		})
	}
}
