package analysis

// A Preview contains the first rows of a scenario's tables after its last step.
type Preview struct {
	DryRun
	Tables []TablePreview
}

// A TablePreview contains the first rows of one table.
type TablePreview struct {
	Name string
	// Rowkey is the row key template, or empty if the table has none.
	Rowkey string
	// RowCount includes the rows omitted from Rows.
	RowCount int64
	Rows     []Row
	// Sample is set if the rows come from a cluster.
	Sample *Sample
}

// A Row contains the first cells of one row.
type Row struct {
	Key string
	// Fields are the decoded fields of a sampled row, and DecodeError is why its cells could not be decoded.
	Fields, DecodeError string
	Cells               []Cell
	OmittedCellCount    int
}

// A Cell is one version of a column.
type Cell struct {
	Column, Value string
	// Timestamp is nil unless the row is sampled, the table has a timestamp template or the column has several versions.
	Timestamp *int64
}
