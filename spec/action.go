package spec

// RowWrite contains the options that all writes to one row share.
type RowWrite struct {
	Table      *Template `key:"table,required" doc:"The table."`
	Check      *Check    `key:"check" doc:"Write only if this condition is true."`
	Durability *Template `key:"durability" doc:"How the write-ahead log is written. The default is the table's setting." values:"SKIP_WAL,ASYNC_WAL,SYNC_WAL,FSYNC_WAL,USE_DEFAULT"`
}

// Put writes cells, specified directly or as a record.
type Put struct {
	PutCells
	RowWrite
	Row    *Value `key:"row" doc:"The row key, or a mapping of the rowkey's fields."`
	Record *Value `key:"record" doc:"Fields to which the table's templates are applied. An alternative to row and cells."`
}

// PutCells are the options of a put that it also has in a mutate.
type PutCells struct {
	Origin
	Cells     *Value    `key:"cells" doc:"A mapping of family:qualifier to value."`
	Timestamp *Template `key:"timestamp" doc:"The cells' timestamp. The default is the server's time."`
	TTL       *Template `key:"ttl" doc:"The time to live of these cells."`
}

// Delete writes delete markers.
type Delete struct {
	DeleteCells
	RowWrite
	Row *Value `key:"row,required" doc:"The row key, or a mapping of the rowkey's fields."`
}

// DeleteCells are the options of a delete that it also has in a mutate.
type DeleteCells struct {
	Origin
	Columns   *Value    `key:"columns" doc:"Families or columns. The default is the entire row."`
	Timestamp *Template `key:"timestamp" doc:"Delete this version and older ones."`
	Version   *Template `key:"version" doc:"Delete only the version with this timestamp, or the latest version." values:"latest"`
}

// A Check is the condition of a write.
type Check struct {
	Origin
	Column *Template `key:"column" doc:"The family:qualifier to test."`
	Equals *Template `key:"equals" doc:"The value that the column must have."`
	Absent *Template `key:"absent" doc:"The column must be absent or empty." values:"true"`
	Filter *Template `key:"filter" doc:"A filter that must return a cell of the row."`
}

// Change is an increment or an append.
type Change struct {
	ChangeCells
	RowWrite
	Row *Value `key:"row,required" doc:"The row key, or a mapping of the rowkey's fields."`
}

// ChangeCells are the options of an increment or an append that it also has in a mutate.
type ChangeCells struct {
	Origin
	Cells *Value    `key:"cells,required" doc:"A mapping of family:qualifier to the amount to add or the bytes to append."`
	TTL   *Template `key:"ttl" doc:"The time to live of the new cells. The default is that of the previous version."`
}

// Mutate applies several changes to one row atomically.
type Mutate struct {
	Origin
	RowWrite
	Row     *Value       `key:"row,required" doc:"The row key, or a mapping of the rowkey's fields."`
	Changes []*RowChange `key:"changes,required" doc:"A list of puts, deletes, increments and appends."`
}

// A RowChange is one of the changes of a mutate. It must have exactly one key.
type RowChange struct {
	Origin
	Put       *PutCells    `key:"put,action" doc:"Write cells."`
	Delete    *DeleteCells `key:"delete,action" doc:"Delete families, columns or versions. {} deletes the row."`
	Increment *ChangeCells `key:"increment,action" doc:"Add to 8-byte counters."`
	Append    *ChangeCells `key:"append,action" doc:"Append bytes to cell values."`
}

// Query contains the options that gets and scans share.
type Query struct {
	Table       *Template `key:"table,required" doc:"The table."`
	Columns     *Value    `key:"columns" doc:"Families or columns. The default is all."`
	Versions    *Template `key:"versions" doc:"The maximum number of versions per column. The default is 1."`
	TimeRange   *Value    `key:"time_range" doc:"[from, to], with to excluded."`
	Filter      *Template `key:"filter" doc:"A filter, in HBase's filter language."`
	Raw         *Template `key:"raw" doc:"Also return delete markers, and the deleted cells that are still stored." values:"true,false"`
	CacheBlocks *Template `key:"cache_blocks" doc:"Whether the servers add the blocks that they read to the block cache." values:"true,false"`
}

// Get reads rows by key.
type Get struct {
	Origin
	Query
	Row *Value `key:"row,required" doc:"A row key, a mapping of the rowkey's fields, or a list of these."`
}

// Scan reads a range of rows.
type Scan struct {
	Origin
	Query
	Start        *Value       `key:"start" doc:"The start key. In a reversed scan, this is the upper bound."`
	Stop         *Value       `key:"stop" doc:"The stop key. In a reversed scan, this is the lower bound."`
	IncludeStart *Template    `key:"include_start" doc:"Whether the start key is inclusive. The default is true." values:"true,false"`
	IncludeStop  *Template    `key:"include_stop" doc:"Whether the stop key is inclusive. The default is false." values:"true,false"`
	Prefix       *Value       `key:"prefix" doc:"Return only rows whose key has this prefix."`
	Reversed     *Template    `key:"reversed" doc:"Scan in descending key order." values:"true,false"`
	Limit        *Template    `key:"limit" doc:"The maximum number of rows."`
	Caching      *Template    `key:"caching" doc:"The maximum number of rows per call to a region server."`
	Each         Named[*List] `key:"each" doc:"One scan for each value, such as a salt, merged into one result."`
	MergeAfter   *Template    `key:"merge_after" doc:"The number of leading key bytes to ignore when merging the scans of each."`
	Decode       *Template    `key:"decode" doc:"In a dataset, convert each row to the records from which the table's templates produce it." values:"true,false"`
}

// Load writes a dataset.
type Load struct {
	Origin
	Table      *Template `key:"table,required" doc:"The table."`
	From       *List     `key:"from,required" doc:"The dataset."`
	Bulk       *Template `key:"bulk" doc:"Bulk load HFiles instead of sending puts." values:"true,false"`
	Overwrite  *Template `key:"overwrite" doc:"Allow several records to write the same cell. The last one wins." values:"true,false"`
	Durability *Template `key:"durability" doc:"How the write-ahead log is written. The default is the table's setting." values:"SKIP_WAL,ASYNC_WAL,SYNC_WAL,FSYNC_WAL,USE_DEFAULT"`
}

// Call runs an op.
type Call struct {
	Origin
	Op   *Name  `key:"op,required" doc:"The op's name."`
	With *Value `key:"with" doc:"A value for each argument of the op."`
}

// Export writes a dataset to a file.
type Export struct {
	Origin
	From   *List     `key:"from,required" doc:"The dataset."`
	File   *Template `key:"file,required" doc:"CSV, TSV or JSON Lines by extension. Any other file has one value per line."`
	Header *Template `key:"header" doc:"Whether a CSV or TSV file starts with a header. The default is true." values:"true,false"`
}

// Exec runs a program.
type Exec struct {
	Origin
	Command    *Value           `key:"command,required" doc:"The program and its arguments, as a list. It is not interpreted by a shell."`
	Env        Named[*Template] `key:"env" doc:"Additional environment variables."`
	Timeout    *Template        `key:"timeout" doc:"The duration after which the program and its child processes are killed. In the background, the time to become ready."`
	Stdin      *List            `key:"stdin" doc:"A dataset for standard input: records as JSON Lines, and plain values as lines."`
	Output     *Template        `key:"output" doc:"Parse standard output into result.values." values:"jsonl,csv,lines"`
	Background *Template        `key:"background" doc:"Keep the program running until the scenario ends."`
	Ready      *Ready           `key:"ready" doc:"The condition that a background program must meet before the next step runs."`
}

// Ready is the readiness check of a background program.
type Ready struct {
	Origin
	Output *Template `key:"output" doc:"Text that the program prints in a line of standard output or standard error."`
	Port   *Template `key:"port" doc:"A TCP port on which the program accepts loopback connections."`
}
