package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cubist/cube/text"
	"cubist/measure/relay"
	"cubist/server/library"
	"cubist/server/push"
)

func init() { commands = append(commands, pushCommand) }

func pushCommand() *cobra.Command {
	var (
		target push.Target
		link   string
	)
	cmd := &cobra.Command{
		Use:   "push PATH… --server URL",
		Short: "Upload experiments to a server, and print their links",
		Long: "Upload experiments to a server, with their traces, and print a link for each.\n" +
			"The token comes from " + relay.TokenVariable + ". Pushing an experiment again stores nothing twice.",
		Example: "  cubist push scorep_app_64_trace --server https://perf.example.org --tag baseline",
		Args:    paths(1, true),
		PreRunE: func(*cobra.Command, []string) (err error) {
			target.Origin, target.Token, err = relay.Reach(link, relay.UploadTokenSource)
			return err
		},
		RunE: work(func(cmd *cobra.Command, args []string) error { return pushAll(cmd.Context(), target, args) }),
	}
	cmd.Flags().StringVar(&link, "server", "", "upload to the server at `URL`")
	cmd.Flags().StringVar(&target.Name, "name", "", "list the experiment under this `NAME` (default: that of its path)")
	cmd.Flags().StringVar(&target.Application, "application", "", "list it among the runs of the program `NAME`")
	cmd.Flags().StringArrayVar(&target.Tags, "tag", nil, "give it a `TAG`; may be repeated")
	return cmd
}

func pushAll(ctx context.Context, target push.Target, paths []string) error {
	var bundles []library.Bundle
	for _, path := range paths {
		found, err := library.Gather(path)
		if err != nil {
			return err
		}
		bundles = append(bundles, found...)
	}
	if target.Name != "" && len(bundles) > 1 {
		return fmt.Errorf("--name is for one experiment, and these are %d", len(bundles))
	}
	var refusals error
	for _, bundle := range bundles {
		link, err := pushOne(ctx, target, bundle)
		if _, isOwnFault := errors.AsType[push.Rejection](err); err != nil && !isOwnFault {
			return errors.Join(refusals, err)
		} else if refusals = errors.Join(refusals, err); err == nil {
			fmt.Println(text.Terminal(link))
		}
	}
	return refusals
}

func pushOne(ctx context.Context, target push.Target, bundle library.Bundle) (link string, err error) {
	var progress push.Progress
	bar := newProgressBar(bundle.Title)
	bar.during(func() { link, err = target.Send(ctx, bundle, &progress) },
		func() { bar.draw(progress.Sent.Load(), progress.Total.Load()) })
	return link, err
}
