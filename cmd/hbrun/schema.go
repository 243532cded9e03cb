package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/spec"
)

func newSchemaCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of scenario files, for editor completion",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := spec.GenerateJSONSchema()
			if err == nil {
				_, err = fmt.Fprintf(app.stdout, "%s\n", schema)
			}
			return markAborted(err)
		},
	}
}
