package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"

	"cubist/cube/pieces"
	"cubist/cube/text"
	"cubist/measure/relay"
	"cubist/measure/result"
	"cubist/measure/settings"
)

// simulate has simulated nodes send to a real server that a viewer watches, and then write to a directory. Everything
// from a node's piece on is the code that a measured job runs.
func (b *bench) simulate(ctx context.Context, size string) error {
	ranks, err := strconv.Atoi(size)
	if err != nil || ranks <= 0 || ranks%ranksPerNode != 0 {
		return fmt.Errorf("the ranks must be a multiple of %d", ranksPerNode)
	}
	for _, way := range []struct {
		name string
		run  func(context.Context, *swarm, string, string) error
	}{{"server", streamToServer}, {"directory", writeToDirectory}} {
		if !b.only.MatchString(way.name) {
			continue
		}
		s, err := newSwarm(ranks)
		if err == nil {
			err = way.run(ctx, s, b.binary, filepath.Join(filepath.Dir(b.binary), way.name))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", way.name, err)
		}
	}
	return nil
}

const swarmToken = "a-token-for-the-simulated-nodes"

func streamToServer(ctx context.Context, s *swarm, binary, data string) error {
	const duration = 16 * time.Second
	server := exec.CommandContext(ctx, binary, "serve", "--data", data, "--listen", "127.0.0.1:0")
	server.Env, server.Stderr = append(os.Environ(), relay.TokenVariable+"="+swarmToken), os.Stderr
	awaitLink, kill, err := startServer(server)
	if err != nil {
		return err
	}
	defer kill()
	peak := watchMemory(server.Process.Pid)
	origin, _, err := relay.ParseServer(awaitLink())
	if err != nil {
		return err
	}
	senders := make([]*relay.Sender, s.nodes())
	var complaint sync.Once
	for node := range senders {
		target := relay.Target{Origin: origin, Token: swarmToken, Run: "1", Title: "swarm", Piece: fmt.Sprint(node)}
		senders[node] = relay.Start(target, func(err error) { complaint.Do(func() { fmt.Fprintln(os.Stderr, "bench:", err) }) })
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	var viewer errgroup.Group
	var states []shownState
	pace := s.kinds[0].Pace().Send
	rounds, watched := int(max(9, duration/pace)), time.Now()
	for round := range rounds {
		if round == 2 { // all nodes have sent their definitions
			watched = time.Now()
			viewer.Go(func() (err error) {
				states, err = view(watching, origin, s.started)
				return err
			})
		}
		if err := s.send(senders, pace, pieces.Running); err != nil {
			return err
		}
	}
	stop()
	each := time.Since(watched) / time.Duration(rounds-2)
	if err := viewer.Wait(); err != nil || len(states) < 2 {
		return errors.Join(err, fmt.Errorf("the page has shown %d states", len(states)))
	}
	var ages []float64
	for i := 1; i < len(states); i++ {
		ages = append(ages, states[i].arrived-states[i-1].oldest)
	}
	fmt.Printf("%d nodes mean to send every %v, and do every %.1f s.\n", s.nodes(), pace, each.Seconds())
	fmt.Printf("Just before each of %d updates, the page's stalest node is %.1f to %.1f s behind.\n",
		len(ages), slices.Min(ages), slices.Max(ages))

	ended := time.Now()
	if err := s.send(senders, 0, pieces.Finished); err != nil {
		return err
	}
	for node, sender := range senders {
		if !sender.Close(time.Minute, true) {
			return fmt.Errorf("the end of node %d has not arrived", node)
		}
	}
	acknowledged := time.Since(ended)
	var stored []string
	for ; len(stored) == 0 && time.Since(ended) < 5*time.Minute; time.Sleep(50 * time.Millisecond) {
		stored, _ = filepath.Glob(filepath.Join(data, "uploads", "*", result.Profile))
	}
	fmt.Printf("At the end, the server has acknowledged all after %.1f s, and stored the profile after %.1f s. It took at most %s.\n",
		acknowledged.Seconds(), time.Since(ended).Seconds(), text.Readable(float64(peak()), "bytes"))
	return s.check(ctx, binary, strings.Join(stored, ""))
}

// send has all nodes report a new round, one after the other over some time.
func (s *swarm) send(senders []*relay.Sender, over time.Duration, state pieces.State) error {
	start := time.Now()
	if err := s.advance(); err != nil {
		return err
	}
	for node, sender := range senders {
		// Real nodes have their own memory for frames. A node that is held up here counts as that much staler.
		const underWay = 32
		for earlier := senders[(node+len(senders)-min(underWay, len(senders)))%len(senders)]; !earlier.Delivered(); {
			if time.Sleep(time.Millisecond); time.Since(start) > 2*time.Minute {
				return errors.New("the server takes no frames")
			}
		}
		piece, err := s.read(node, state)
		if err != nil {
			return err
		}
		sender.Send(piece)
		time.Sleep(time.Until(start.Add(over * time.Duration(node+1) / time.Duration(len(senders)))))
	}
	return nil
}

// A shownState has two times, in seconds since the job's start.
type shownState struct{ arrived, oldest float64 }

var oldestReading = regexp.MustCompile(`data-value="([^"]+)"[^>]*>(?:<div[^>]*></div>)*<div class="name">` + clockTitle)

// view asks for each new state of the run's page as a browser does, until the context ends.
func view(ctx context.Context, origin string, started time.Time) (states []shownState, err error) {
	header := http.Header{"Authorization": {"Bearer " + swarmToken}}
	socket := "ws" + strings.TrimPrefix(origin, "http") + "/e/" + relay.IDPrefix + "1/socket"
	conn, answer, err := websocket.DefaultDialer.DialContext(ctx, socket, header)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	ask := func(action string) error {
		const pane = `{"rows": 40, "width": 500, "height": 900}`
		return conn.WriteMessage(websocket.TextMessage,
			fmt.Appendf(nil, `{"action": {"do": %q}, "screen": {"panes": [%s, %[2]s, %[2]s]}}`, action, pane))
	}
	for err = ask("open"); err == nil; {
		var update struct {
			Newer     bool
			Fragments []string
		}
		if err = conn.ReadJSON(&update); update.Newer {
			err = ask("advance")
		} else if match := oldestReading.FindStringSubmatch(strings.Join(update.Fragments, "")); match != nil {
			oldest, _ := strconv.ParseFloat(match[1], 64) // 0 would show as a great age
			states = append(states, shownState{time.Since(started).Seconds(), oldest})
		}
	}
	if ctx.Err() != nil {
		return states, nil
	}
	return nil, err
}

// writeToDirectory ends each node as its collector does. The last one merges, in a process whose memory can be watched.
func writeToDirectory(ctx context.Context, s *swarm, binary, dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, pieces.Folder), 0o777); err != nil {
		return err
	}
	start := time.Now()
	for node := range s.nodes() {
		piece, err := s.read(node, pieces.Finished)
		if err == nil {
			err = result.End(&pieces.File{Path: filepath.Join(dir, pieces.Folder, fmt.Sprint("n", node, "-1", pieces.Extension))}, piece)
		}
		if err == nil && node < s.nodes()-1 {
			err = result.Conclude(settings.Settings{Dir: dir, Supervised: true}, piece, io.Discard)
		}
		if err != nil {
			return err
		}
	}
	each := time.Since(start) / time.Duration(s.nodes())
	self, err := os.Executable()
	if err != nil {
		return err
	}
	c, err := command(self, "conclude", dir)(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("A node takes %v to end. The last merges and sums up in %.1f s, and takes at most %s.\n",
		each.Round(100*time.Microsecond), c.time.Seconds(), text.Readable(float64(c.memory), "bytes"))
	return s.check(ctx, binary, filepath.Join(dir, result.Profile))
}

func conclude(dir string) error {
	return result.Conclude(settings.Settings{Dir: dir, Shown: dir}, new(pieces.Piece), os.Stdout)
}

// check reads a profile of the job back.
func (s *swarm) check(ctx context.Context, binary, profile string) error {
	info, err := os.Stat(profile)
	if err != nil {
		return err
	}
	got, err := exec.CommandContext(ctx, binary, "dump", profile, "--by", "metric", "--metric", "visits", "--format", "csv").Output()
	if want := fmt.Sprintf("visits,%.0f,occ\n", s.totalVisits()); err != nil || !strings.HasSuffix(string(got), want) {
		return errors.Join(err, fmt.Errorf("the profile has %q, want %q", got, want))
	}
	fmt.Printf("The profile has %s, and every visit.\n", text.Readable(float64(info.Size()), "bytes"))
	return nil
}
