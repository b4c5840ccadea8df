package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"cubist/cube/load"
	"cubist/measure/demo"
	"cubist/server"
	"cubist/server/catalogue"
	"cubist/server/library"
	"cubist/server/listen"
	"cubist/server/sources"
)

func init() { commands = append(commands, serveCommand) }

type serveOptions struct {
	address    string
	sourceDirs []string
	wait       bool
	data       dataOptions
	access     accessOptions
	log        logOptions
}

func serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve [PATH…]",
		Short: "Show experiments, or folders of them, in the browser",
		Long: "Show experiments, or folders of them, in the browser. Without a path, show your library,\n" +
			"or the demo while that is empty.\n" +
			"A run that is still going is shown live.\n" +
			"The first line of output has the link, with its token. CUBIST_TOKEN sets the token.",
		Example: "  cubist serve scorep-run/profile.cubex --source ~/src/app\n" +
			"  cubist serve $SCRATCH/runs --listen unix:$HOME/cubist.sock",
		RunE: work(func(cmd *cobra.Command, args []string) error { return o.serve(cmd.Context(), args) }),
	}
	cmd.Flags().StringVar(&o.address, "listen", "",
		"listen on `ADDR`: PORT, HOST:PORT or unix:PATH (default: loopback, on 7474 or a free port)")
	cmd.Flags().StringArrayVar(&o.sourceDirs, "source", nil, "let the Source tab read files under `DIR`; may be repeated")
	cmd.Flags().BoolVar(&o.wait, "wait", false, "take a missing or empty directory for a run that is yet to start")
	o.data.addFlags(cmd)
	o.access.addFlags(cmd)
	o.log.addFlags(cmd)
	return cmd
}

func (o serveOptions) serve(ctx context.Context, paths []string) error {
	o.log.start()
	paceCollections()
	memory := keepWithinMemory()
	db, err := o.data.open(paths)
	if err != nil {
		return load.Plain(err)
	}
	defer func() { _ = o.data.close(db, paths) }() // all that was acknowledged is on the disk
	listener, err := o.access.listen(o.address)
	if err != nil {
		return err
	}
	defer listener.Close()
	experiments, err := o.openLibrary(db, paths, memory)
	if err != nil {
		return load.Plain(err)
	}
	defer func() {
		if err := experiments.Close(); err != nil {
			slog.Error("closing the library", "error", err.Error())
		}
	}()
	handler, err := o.newServer(db, experiments, listener)
	if err != nil {
		return load.Plain(err)
	}
	defer handler.Close()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, endingSignals()...)
	defer signal.Stop(signals)
	defer context.AfterFunc(ctx, func() { signals <- os.Interrupt })()
	o.access.announce(listener, handler.StartPath())
	slog.Info("serving", "address", listener.Addr().String(), "data", db.Dir(), "experiments", len(experiments.All()), "memory", memory)
	return serveUntil(signals, listener, handler)
}

func (o serveOptions) newServer(db *catalogue.DB, experiments *library.Library, listener *listen.Listener) (*server.Server, error) {
	finder, err := sources.New(o.sourceDirs...)
	if err != nil {
		return nil, err
	}
	if experiments.ShowsDemo() && len(o.sourceDirs) == 0 {
		finder = sources.FromFS(demo.Sources)
	}
	config := server.Config{Catalogue: db, Library: experiments, Sources: finder, Log: slog.Default()}
	if err := o.access.configure(&config, listener); err != nil {
		return nil, err
	}
	s, err := server.New(config)
	if err != nil {
		return nil, err
	}
	return s, s.Prepare()
}

func (o serveOptions) openLibrary(db *catalogue.DB, paths []string, memory int64) (*library.Library, error) {
	experiments, err := library.Open(db, library.Options{
		Paths: paths, Await: o.wait, AllowEmpty: o.data.dir != "",
		Demo: demo.Runs(), DemoFirst: demo.First, MaxUpload: o.data.maxUpload, Memory: memory,
	})
	if _, vacant := errors.AsType[library.Vacant](err); vacant {
		err = fmt.Errorf("%w; add --wait if a run is yet to write there", err)
	}
	return experiments, err
}
