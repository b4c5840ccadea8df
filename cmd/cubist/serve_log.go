package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"
)

// logOptions say what a server tells of its work.
type logOptions struct{ level, format string }

func (o *logOptions) addFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &o.level, "log-level", []string{"warn", "info", "error"}, "what to log on standard error; info adds each request")
	choiceFlag(cmd, &o.format, "log-format", []string{"text", "json"}, "the form of the log")
}

// start also takes in what libraries write with the package log.
func (o *logOptions) start() {
	level := slog.LevelWarn
	_ = level.UnmarshalText([]byte(o.level)) // the flag has checked it, and the demo has none
	var handler slog.Handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})
	if o.format == "json" {
		handler = slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})
	}
	slog.SetDefault(slog.New(handler))
}
