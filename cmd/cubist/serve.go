package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/signal"
	"time"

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
	return cmd
}

func (o serveOptions) serve(ctx context.Context, paths []string) error {
	paceCollections()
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
	experiments, err := o.openLibrary(db, paths)
	if err != nil {
		return load.Plain(err)
	}
	defer experiments.Close()
	handler, err := o.newServer(db, experiments, listener)
	if err != nil {
		return load.Plain(err)
	}
	defer handler.Close()
	ctx, stop := signal.NotifyContext(ctx, endingSignals()...)
	defer stop()
	web := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, MaxHeaderBytes: 4 << 20}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	o.access.announce(listener, handler.StartPath())
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (o serveOptions) newServer(db *catalogue.DB, experiments *library.Library, listener *listen.Listener) (*server.Server, error) {
	finder, err := sources.New(o.sourceDirs...)
	if err != nil {
		return nil, err
	}
	if experiments.ShowsDemo() && len(o.sourceDirs) == 0 {
		finder = sources.FromFS(demo.Sources)
	}
	config := server.Config{Catalogue: db, Library: experiments, Sources: finder}
	if err := o.access.configure(&config, listener); err != nil {
		return nil, err
	}
	s, err := server.New(config)
	if err != nil {
		return nil, err
	}
	return s, s.Prepare()
}

func (o serveOptions) openLibrary(db *catalogue.DB, paths []string) (*library.Library, error) {
	experiments, err := library.Open(db, library.Options{
		Paths: paths, Await: o.wait, AllowEmpty: o.data.dir != "",
		Demo: demo.Runs(), DemoFirst: demo.First, MaxUpload: o.data.maxUpload,
	})
	if _, vacant := errors.AsType[library.Vacant](err); vacant {
		err = fmt.Errorf("%w; add --wait if a run is yet to write there", err)
	}
	return experiments, err
}
