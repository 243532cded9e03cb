package shellimport

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// maxRegions is the largest accepted NUMREGIONS.
const maxRegions = 10_000

// setSplits uses the shell's precedence: SPLITS_FILE, then SPLITS, then NUMREGIONS with SPLITALGO.
func (r *reader) setSplits(table *Table, options value) error {
	if file, ok := options.lookupKey("SPLITS_FILE"); ok {
		keys, err := r.readSplitsFile(file)
		if err != nil {
			return err
		}
		return cmp.Or(r.scope.chargeExpansion(file.position, keys.estimateSize()), table.setSplitKeys(keys))
	}
	if keys, ok := options.lookupKey("SPLITS"); ok {
		return table.setSplitKeys(keys)
	}
	regions, hasRegions := options.lookupKey("NUMREGIONS")
	algorithm, hasAlgorithm := options.lookupKey("SPLITALGO")
	switch {
	case hasRegions && hasAlgorithm:
		if err := table.setAlgorithmSplits(regions, algorithm); err != nil {
			return err
		}
		return r.scope.chargeExpansion(regions.position, len(table.Splits)*len(table.Splits[0]))
	case hasRegions || hasAlgorithm:
		return options.newError("NUMREGIONS and SPLITALGO must be specified together")
	}
	return nil
}

func (r *reader) readSplitsFile(name value) (value, error) {
	keys := value{position: name.position, kind: listKind}
	file, err := r.openFile(name.text)
	if err != nil {
		return keys, name.newError("cannot read SPLITS_FILE: %v", err)
	}
	defer func() { _ = file.Close() }()
	lines, err := readLines(file)
	if err != nil {
		return keys, name.newError("cannot read SPLITS_FILE: %v", err)
	}
	for _, key := range lines {
		if key != "" {
			keys.items = append(keys.items, value{position: name.position, text: key})
		}
	}
	return keys, nil
}

func (t *Table) setSplitKeys(keys value) error {
	if keys.kind != listKind {
		return keys.newError("SPLITS is %s, expected a list of keys", keys.formatRuby())
	}
	t.Splits = nil
	seen, hasNote := map[string]bool{}, false
	for _, literal := range keys.items {
		key := unescapeBytes(literal.text)
		switch {
		case literal.kind != stringKind || key == "":
			return literal.newError("the split point is %s, expected a non-empty quoted string", literal.formatRuby())
		case seen[key]:
			return literal.newError("the split point %s is specified twice", escape.FormatBinary(key))
		case !hasNote && isMisreadByShell(literal.text):
			hasNote = true
			t.addNote(`The HBase shell misreads the split point %s as specified; in the shell, use single quotes and uppercase \xNN.`, escape.FormatBinary(key))
		}
		seen[key] = true
		t.Splits = append(t.Splits, []byte(key))
	}
	slices.SortFunc(t.Splits, bytes.Compare)
	return nil
}

// isMisreadByShell reports whether the shell would split at different bytes than literal specifies. The shell
// converts each character to one byte, so "\x80" becomes FD, and it recognizes only uppercase escapes.
func isMisreadByShell(literal string) bool {
	remaining := getPatterns().byteEscape.ReplaceAllStringFunc(literal, func(escape string) string {
		if escape[2:] == strings.ToUpper(escape[2:]) {
			return "_"
		}
		return escape
	})
	return strings.Contains(remaining, `\x`) || strings.ContainsFunc(literal, func(r rune) bool { return r >= utf8.RuneSelf })
}

func (t *Table) setAlgorithmSplits(regions, algorithm value) error {
	count, err := strconv.Atoi(regions.text)
	if err != nil || count < 2 || count > maxRegions {
		return regions.newError("NUMREGIONS is %s, expected an integer from 2 to %d", regions.formatRuby(), maxRegions)
	}
	switch strings.TrimPrefix(algorithm.text, "org.apache.hadoop.hbase.util.RegionSplitter$") {
	case "HexStringSplit":
		t.Splits = hbase.ComputeHexSplits(count)
	case "UniformSplit":
		t.Splits = hbase.ComputeUniformSplits(count)
	case "DecimalStringSplit":
		t.Splits = nil
		for i := 1; i < count; i++ {
			t.Splits = append(t.Splits, fmt.Appendf(nil, "%08d", 100_000_000/count*i))
		}
	default:
		return algorithm.newError("cannot compute the split points of %s", algorithm.formatRuby()).
			withHint("SPLITALGO must be HexStringSplit, UniformSplit or DecimalStringSplit; for any other algorithm, import the live table with --target")
	}
	return nil
}
