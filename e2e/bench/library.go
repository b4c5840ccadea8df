package main

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cubist/cube/synth"
	"cubist/cube/text"
)

// openInTurn prints the most memory that a server takes while one viewer opens 100 large experiments, one after the
// other. They are links to the generated profiles in a folder, each shape in turn.
func (o *options) openInTurn(ctx context.Context, dir string) error {
	const experiments = 100
	scratch, err := os.MkdirTemp("", "cubist-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	shapes := slices.DeleteFunc(slices.Clone(synth.Shapes), func(s synth.Shape) bool { return !o.only.MatchString(s.Name) })
	if len(shapes) == 0 {
		return fmt.Errorf("no shape matches %s", &o.only)
	}
	for i := range experiments {
		name := shapes[i%len(shapes)].Name + ".cubex"
		if err := os.Symlink(filepath.Join(dir, name), filepath.Join(scratch, fmt.Sprintf("%03d-%s", i, name))); err != nil {
			return err
		}
	}
	binary := filepath.Join(scratch, "cubist")
	if err := command("go", "build", "-o", binary, "cubist/cmd/cubist").only(ctx); err != nil {
		return err
	}
	server := exec.CommandContext(ctx, binary, "serve", scratch, "--data", filepath.Join(scratch, ".data"), "--listen", "0")
	awaitLink, kill, err := startServer(server)
	if err != nil {
		return err
	}
	defer kill()
	peak, start := watchMemory(server.Process.Pid), time.Now()
	home, token, _ := strings.Cut(awaitLink(), "?")
	ids, err := experimentIDs(ctx, home+"api/experiments?sort=name&"+token)
	for i := 0; i < len(ids) && err == nil; i++ {
		if err = fetchNumbers(ctx, home+"e/"+ids[i]+"?"+token); (i+1)%10 == 0 {
			fmt.Printf("after %d: %s\n", i+1, text.Readable(float64(anonymousBytes(server.Process.Pid)), "bytes"))
		}
	}
	fmt.Printf("%d experiments in %v, in at most %s\n",
		len(ids), time.Since(start).Round(time.Second), text.Readable(float64(peak()), "bytes"))
	return err
}

func experimentIDs(ctx context.Context, link string) (ids []string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var list struct{ Experiments []struct{ ID string } }
	err = json.UnmarshalRead(response.Body, &list, json.MatchCaseInsensitiveNames(true))
	for _, e := range list.Experiments {
		ids = append(ids, e.ID)
	}
	return ids, err
}
