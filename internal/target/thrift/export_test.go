package thrift

import "context"

var GetJournalDirectory = getJournalDirectory

// DisableTable and DeleteTable act as another client, and check no ownership.
func (t *Target) DisableTable(ctx context.Context, table string) error {
	return t.service.disableTable(ctx, table)
}

func (t *Target) DeleteTable(ctx context.Context, table string) error {
	return t.service.deleteTable(ctx, table)
}
