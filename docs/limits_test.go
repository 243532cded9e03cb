package docs

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// constantByQuantity maps the Quantity column of limits.md to the constant that defines the limit.
var constantByQuantity = map[string]string{
	"File size":            "spec.MaxFileSize",
	"YAML keys and values": "spec.MaxNodes",
	"YAML nesting depth, with aliases expanded":                            "spec.MaxNesting",
	"Size added by aliases, counting each value as 32 bytes plus its text": "spec.MaxAliasedSize",
	"`include` depth": "spec.MaxIncludeDepth",
	"Length of a dependency chain of declarations": "generators.MaxDeclarationDepth",
	"Reported errors":                                          "spec.MaxDiagnostics",
	"Names, literals, operators and calls":                     "expression.MaxNodes",
	"Nesting depth of operators and calls":                     "expression.MaxNesting",
	"Call depth of functions or ops":                           "expression.MaxCallDepth",
	"Memory allocated per evaluation":                          "expression.MaxMemory",
	"Operations per evaluation":                                "expression.MaxSteps",
	"Length of text, or of a program's output":                 "value.MaxTextLength",
	"Integers in a range":                                      "value.MaxRange",
	"Size of a list or mapping":                                "value.MaxSize",
	"Nesting depth of lists and mappings":                      "value.MaxDepth",
	"Pattern length in `matches`, `formatTime` or `parseTime`": "expression.MaxPatternLength",
	"Digits or bytes of a decimal":                             "functions.MaxDecimal",
	"Words, letters or pixels per `fake` call":                 "functions.MaxFakeCount",
	"Initial regions":                                          "generators.MaxRegions",
	"Time to evaluate the attributes and splits of all tables": "generators.SchemaEvaluationTimeout",
	"Row key length in bytes (HBase's limit)":                  "hbase.MaxRowLength",
	"Cell size on `embedded` (HBase's default limit)":          "engine.maxCellSize",
	"`workers`, multiplied across nested steps":                "executor.MaxWorkers",
	"Scans per `each`":                                         "action.MaxEach",
	"`stdin` of a program":                                     "action.MaxStdinSize",
	"Nesting depth of parentheses":                             "filter.MaxDepth",
	"Nesting depth in a `regexstring` on `embedded`":           "javaregex.maxNesting",
	"Record size":                                              "datafile.maxRecordSize",
	"Size of a block in a bulk load to `hbrun serve`":          "hfile.maxBlockBytes",
	"Input size":                                    "shellimport.MaxSize",
	"Nesting depth of Ruby values":                  "shellimport.maxDepth",
	"Families per table, and attributes per family": "shellimport.maxEntries",
	"Regions per table":                             "shellimport.maxRegions",
	"Region servers":                                "localhbase.MaxRegionServers",

	"Request size": "rpcserver.maxRequestSize",
	"Cells per scan page or batch response, after which the client makes another call": "rpcserver.maxResponseSize",
	"Concurrent calls per connection; further calls wait":                              "rpcserver.maxConcurrentCalls",
	"Open scanners; further ones close the least recently used":                        "rpcserver.maxOpenScanners",
	"Time between the calls of a scanner":                                              "rpcserver.idleScannerTimeout",
	"Stages":                                                                           "executor.MaxStages",
	"Time to check one segment of a row's history":                                     "history.CheckTimeout",
	"Values that `fromAvro` decodes":                                                   "codec.maxAvroValues",
	"Regions that an audit reads concurrently":                                         "action.MaxParallelRegions",
	"Rows per table":                                                                   "dryrun.MaxSampleRows",
	"Sampled bytes per table":                                                          "dryrun.MaxSampleBytes",
	"Sampled cells per row":                                                            "dryrun.MaxSampleCells",
	"Processes":                                                                        "partition.MaxCount",
	"Compressed size of a result that `as` binds":                                      "partition.MaxMessageSize",
}

var limitRowPattern = regexp.MustCompile(`(?m)^\|[^|]*\| (.+) \| ([\d,]+)(?: ([KMG])iB| s)? \|$`)

// importedConstants substitutes the constants of other packages. Durations are in seconds.
var importedConstants = strings.NewReplacer("math.MaxInt16", "32767", "time.Second", "1")

func TestDocumentedLimitsMatchConstants(t *testing.T) {
	text, err := os.ReadFile("limits.md")
	requireNoError(t, err)
	constants := findLimitConstants(t)
	for _, row := range limitRowPattern.FindAllStringSubmatch(string(text), -1) {
		documented, _ := strconv.ParseInt(strings.ReplaceAll(row[2], ",", ""), 10, 64)
		documented <<= map[string]int{"K": 10, "M": 20, "G": 30}[row[3]]
		name := constantByQuantity[row[1]]
		actual, err := types.Eval(token.NewFileSet(), nil, token.NoPos, importedConstants.Replace(constants[name]))
		if err != nil || constant.Compare(actual.Value, token.NEQ, constant.MakeInt64(documented)) {
			t.Errorf("limits.md gives %q as %d, but the constant %q is %q", row[1], documented, name, constants[name])
		}
		delete(constants, name)
	}
	for name := range constants {
		if strings.Contains(name, ".Max") {
			t.Errorf("limits.md has no row for %s", name)
		}
	}
}

// findLimitConstants maps package.Name to the source expression of each constant whose name starts
// with "max" or "Max", or ends with "Timeout".
func findLimitConstants(t *testing.T) map[string]string {
	constants := map[string]string{}
	requireNoError(t, filepath.WalkDir(repositoryRoot, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST {
				for _, node := range group.Specs {
					valueSpec := node.(*ast.ValueSpec)
					for i, value := range valueSpec.Values {
						if name := valueSpec.Names[i].Name; strings.HasPrefix(strings.ToLower(name), "max") || strings.HasSuffix(name, "Timeout") {
							constants[file.Name.Name+"."+name] = types.ExprString(value)
						}
					}
				}
			}
		}
		return nil
	}))
	return constants
}
