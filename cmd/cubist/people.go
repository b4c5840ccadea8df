package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"cubist/cube/text"
	"cubist/measure/relay"
)

func init() { commands = append(commands, tokenCommand, inviteCommand) }

// A keyRequest asks a running server for a token or an invitation.
type keyRequest struct {
	Name string  `json:"name"`
	Role string  `json:"role"`
	Days float64 `json:"days"`

	server string
}

func tokenCommand() *cobra.Command {
	return keyCommand("tokens", []string{"uploader", "monitor", "viewer", "editor", "admin"}, 365, &cobra.Command{
		Use:   "token [NAME] --server URL",
		Short: "Print a new token, by default one that lets a job only upload",
		Example: "  token=$(cubist token \"scaling jobs\" --server http://login1:7474)\n" +
			"  CUBIST_TOKEN=$token sbatch job.sh",
	})
}

func inviteCommand() *cobra.Command {
	return keyCommand("invitations", []string{"viewer", "editor", "admin"}, 7, &cobra.Command{
		Use:     "invite [NAME] --server URL",
		Short:   "Print a link with which one person joins a server",
		Example: "  cubist invite --role editor --server https://cubist.example.org",
	})
}

func keyCommand(kind string, roles []string, days float64, cmd *cobra.Command) *cobra.Command {
	var request keyRequest
	cmd.Long = cmd.Short + ".\n" + relay.TokenVariable + " has the server's own token, or an admin's. " +
		"The server's People page does the same, and revokes them."
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = work(func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			request.Name = args[0]
		}
		return request.send(cmd.Context(), kind)
	})
	cmd.Flags().StringVar(&request.server, "server", "", "ask the server at this `URL`")
	cmd.Flags().Float64Var(&request.Days, "days", days, "let it work for this many days")
	choiceFlag(cmd, &request.Role, "role", roles, "what its holder may do")
	cobra.CheckErr(cmd.MarkFlagRequired("server"))
	return cmd
}

func (k keyRequest) send(ctx context.Context, kind string) error {
	origin, token, err := relay.Reach(k.server, "the token in the link that “cubist serve” printed")
	if err != nil {
		return err
	}
	body, err := json.Marshal(k)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, origin+"/api/"+kind, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var answer struct{ URL, Token, Error string }
	err = json.UnmarshalRead(response.Body, &answer, json.MatchCaseInsensitiveNames(true))
	if err != nil || response.StatusCode != http.StatusCreated {
		return fmt.Errorf("%s: %s", origin, cmp.Or(answer.Error, "it answers "+response.Status))
	}
	fmt.Println(text.Terminal(cmp.Or(answer.URL, answer.Token)))
	return nil
}
