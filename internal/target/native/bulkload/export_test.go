package bulkload

// Exported for server_test.go, which is an external test because package native imports this package.
var (
	IterateBlocks       = iterateBlocks
	GenerateMillionRows = generateMillionRows
)
