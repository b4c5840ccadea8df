package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"cubist/cube/load"
	"cubist/cube/text"
	"cubist/server/catalogue"
)

func init() { commands = append(commands, moveCatalogueCommand) }

func moveCatalogueCommand() *cobra.Command {
	var dir, database string
	cmd := &cobra.Command{
		Use:   "move-catalogue --data DIR --database URL",
		Short: "Move a server's catalogue from SQLite to PostgreSQL",
		Long: "Move a server's catalogue from SQLite into an empty PostgreSQL database, whole or not at all.\n" +
			"Stop the server first. The uploads stay in the data directory, which from then on is served only with that database.",
		Example: "  cubist move-catalogue --data /var/lib/cubist --database postgres://cubist@db.example.org/cubist",
		Args:    cobra.NoArgs,
		RunE:    work(func(*cobra.Command, []string) error { return moveCatalogue(dir, database) }),
	}
	cmd.Flags().StringVar(&dir, "data", "", "the server's data directory, `DIR`")
	cmd.Flags().StringVar(&database, "database", "", "the `URL` of the database; its password comes from ~/.pgpass or PGPASSFILE")
	cobra.CheckErr(cmd.MarkFlagRequired("data"))
	cobra.CheckErr(cmd.MarkFlagRequired("database"))
	return cmd
}

func moveCatalogue(dir, database string) error {
	address, err := databaseAddress(database)
	if err != nil {
		return err
	}
	tables, err := catalogue.Move(dir, address)
	if err != nil {
		return load.Plain(err)
	}
	for _, table := range tables {
		fmt.Printf("%-12s %s\n", table.Name, text.Count(table.Rows, "row", "rows"))
	}
	fmt.Fprintf(os.Stderr, "The catalogue is now in %s. Serve it with the same --data and --database.\n%s is no longer used.\n",
		text.Terminal(address.String()), text.Terminal(filepath.Join(dir, catalogue.MovedFile)))
	return nil
}
