// Package launch starts a program with the probe preloaded.
package launch

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"cubist/measure/probe"
	"cubist/measure/settings"
)

// Options say what to measure.
type Options struct {
	Dir   string // the experiment directory; by default it is named after the program
	Exact bool   // time every visit

	Filter string // a file in Score-P's syntax
	Only   string // record only inside the user region of this name
	Window string // record only in this span of time, as in "10s-1m"
	PAPI   string // events between commas
	Sample bool
	Server string // a URL

	Trace      bool
	TraceLimit string // a size
}

// A plan is a program that is ready to start.
type plan struct {
	path        string
	command     []string
	environment []string
	added       []string           // the names of the variables that have been set
	settings    *settings.Settings // nil if it runs unmeasured
	socket      string
	filter      []byte // the text of the filter, which is kept with the result
}

// Run starts a program, and ends this process as that ends. It returns only if the program cannot be started.
//
// Whatever keeps the program from being measured does not keep it from running.
func Run(ctx context.Context, command []string, o Options) error {
	if err := supported(); err != nil {
		return err
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	p := &plan{path: path, command: command, environment: os.Environ()}
	rank, ranks := settings.LauncherRank(os.Getenv)
	s := &settings.Settings{Launches: isLauncher(path)}
	if ranks > 0 && (s.Launches || inInteractiveJob()) {
		rank, ranks, s.Outer = 0, 0, settings.Task(os.Getenv)
	}
	if s.Supervised = ranks == 0; rank == 0 {
		s.Attrs = metadata(ctx)
	}
	tell := func(format string, args ...any) {
		if rank == 0 {
			fmt.Fprintf(os.Stderr, "cubist: "+format+"\n", args...)
		}
	}
	if err := cmp.Or(p.prepareFilter(o, s), p.prepareCounters(o, s), p.prepareTrace(o, s), p.prepareServer(o, s)); err != nil {
		return err
	}
	if err := p.prepare(ctx, o, s, ranks, tell); err != nil {
		tell("%v, so %s runs unmeasured", err, command[0])
		p.environment = os.Environ()
	}
	// Under a launcher the program takes this process's place, because launchers kill what stands between.
	if ranks > 0 || p.settings == nil {
		return p.replace()
	}
	return p.supervise()
}

func (p *plan) prepare(ctx context.Context, o Options, s *settings.Settings, ranks int, tell func(string, ...any)) error {
	program := measuredProgram(p.path, p.command)
	if err := cmp.Or(inspect(program), checkFileLimit()); err != nil {
		return err
	}
	library, err := probe.Library(ctx)
	if err != nil {
		return err
	}
	if strings.ContainsAny(library, " :") {
		return fmt.Errorf("%s cannot be preloaded, as it has a space or a colon; set CUBIST_CACHE", library)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	id, unique := rand.Text(), true
	if ranks > 1 || ranks > 0 && !settings.SizeIsKnown(os.Getenv) {
		id, unique = jobIdentity(os.Getenv, hydraPort())
	}
	wanted := cmp.Or(o.Dir, "cubist-"+filepath.Base(program))
	if s.Shown, id, err = claim(wanted, id, unique); err != nil {
		return err
	}
	s.Mark = digest(id)
	if s.Shown != filepath.Clean(wanted) && o.Dir != "" {
		tell("%s holds an earlier measurement, so this one goes to %s", wanted, s.Shown)
	}
	if s.Dir, err = filepath.Abs(s.Shown); err != nil {
		return err
	}
	s.Run = digest(id + wanted) // nodes that share no file system may each have found another name free
	if err := p.keepFilter(s); err != nil {
		return err
	}
	entry, err := s.Entry()
	if err != nil {
		return err
	}
	p.settings, p.socket = s, "cubist-"+digest(id+s.Dir)
	p.set(entry, "CUBIST_SOCKET="+p.socket, "CUBIST_COLLECTOR="+self,
		"LD_PRELOAD="+strings.TrimPrefix(os.Getenv("LD_PRELOAD")+":"+library, ":"))
	if o.Exact {
		p.set("CUBIST_EXACT=1")
	}
	if isOpenMPILauncher(p.path) {
		p.exportToAllNodes()
	}
	return nil
}

// BuildProbe returns the path of the probe: in the cache, or as a copy in a folder unless that is "".
func BuildProbe(ctx context.Context, dir string) (string, error) {
	if err := supported(); err != nil {
		return "", err
	}
	if dir == "" {
		return probe.Library(ctx)
	}
	return probe.Install(ctx, dir)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum224([]byte(text))) }

// set adds entries to the program's environment, in place of those with the same names.
func (p *plan) set(entries ...string) {
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, "=")
		same := func(other string) bool { return strings.HasPrefix(other, name+"=") }
		p.environment = append(slices.DeleteFunc(p.environment, same), entry)
		p.added = append(p.added, name)
	}
}
