package target

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A ReadOnlyTable has the methods of Table that do not change the table.
type ReadOnlyTable interface {
	RowReader
	Describe(context.Context) (hbase.Description, error)
}

// InspectTable opens the existing table called name in a session of its own, and calls inspect.
func InspectTable(ctx context.Context, backend Target, name string, inspect func(ReadOnlyTable) error) error {
	session, err := backend.OpenSession(ctx, SessionOptions{ID: strings.ToLower(rand.Text()), ReadOnly: true})
	if err != nil {
		return err
	}
	table, err := session.OpenTable(ctx, hbase.Schema{Name: name, Ownership: hbase.Existing})
	if err == nil {
		err = inspect(table)
	}
	return errors.Join(err, session.Close(context.WithoutCancel(ctx)))
}

// DescribeTable describes the existing table called name.
func DescribeTable(ctx context.Context, backend Target, name string) (description hbase.Description, err error) {
	err = InspectTable(ctx, backend, name, func(table ReadOnlyTable) (err error) {
		description, err = table.Describe(ctx)
		return err
	})
	return description, err
}
