package action

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/datafile"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/suggest"
)

// An outputBuffer stores the end of a program's output, up to the maximum length of a value.
// It is safe for concurrent use.
type outputBuffer struct {
	// onLine, if set, is called with each complete line until it returns false.
	onLine func(line []byte) bool

	mutex       sync.Mutex
	bytes       []byte
	lineStart   int
	isTruncated bool
}

func (b *outputBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.bytes)+len(data) > value.MaxTextLength {
		half := len(b.bytes) / 2
		b.bytes, b.lineStart, b.isTruncated = bytes.Clone(b.bytes[half:]), max(0, b.lineStart-half), true
	}
	searchStart := len(b.bytes)
	b.bytes = append(b.bytes, data...)
	for b.onLine != nil {
		length := bytes.IndexByte(b.bytes[searchStart:], '\n')
		if length < 0 {
			break
		}
		if !b.onLine(bytes.TrimSuffix(b.bytes[b.lineStart:searchStart+length], []byte("\r"))) {
			b.onLine = nil
		}
		searchStart += length + 1
		b.lineStart = searchStart
	}
	return len(data), nil
}

// getBytes returns bytes that later writes do not modify.
func (b *outputBuffer) getBytes() []byte {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clip(b.bytes)
}

var (
	// javaFramePattern matches the frames of a stack trace, which would displace the exception and its causes.
	javaFramePattern   = regexp.MustCompile(`^\s+(at \S+\(|\.\.\. \d+ (more|common frames omitted))`)
	whitespaceReplacer = strings.NewReplacer("\t", "    ", "\r", "")
)

// newOutputError returns a failure that shows the last lines of a program's output.
func newOutputError(message string, stdout, stderr *outputBuffer) *Error {
	const maxLines = 12
	failure := &Error{Message: message, Detail: string(stderr.getBytes())}
	for _, stream := range []result.Named{{Name: "stdout", Value: string(stdout.getBytes())}, {Name: "stderr", Value: failure.Detail}} {
		if text := strings.TrimRight(stream.Value, "\r\n"); text != "" {
			lines := slices.DeleteFunc(strings.Split(text, "\n"), javaFramePattern.MatchString)
			for _, line := range lines[max(0, len(lines)-maxLines):] {
				failure.Values = append(failure.Values, result.Named{Name: stream.Name, Value: strings.ToValidUTF8(whitespaceReplacer.Replace(line), "?")})
			}
		}
	}
	return failure
}

// encodeStdin returns a line for each item of source, which may be nil: JSON for a record or a list,
// and the stored bytes for a scalar.
func encodeStdin(env *expression.Env, source *generators.Source) (input []byte, err error) {
	if source == nil {
		return nil, nil
	}
	err = source.StreamItems(env, func(batch generators.Batch) (err error) {
		for _, item := range batch.GetItems() {
			start := len(input)
			if kind := item.GetKind(); kind == value.MapKind || kind == value.ListKind {
				input, err = item.AppendJSON(input)
			} else {
				input, err = item.AppendText(input)
			}
			switch {
			case err != nil:
				return source.Pos.NewDiagnostic("cannot write %s to standard input: %v", item, err)
			case bytes.ContainsAny(input[start:], "\r\n"):
				return source.Pos.NewDiagnostic("%s has a line break, so it cannot be one line of standard input", item).WithHint("pass records, which are written as JSON")
			case len(input) > MaxStdinSize:
				return source.Pos.NewDiagnostic("stdin is larger than the limit of %d MiB", MaxStdinSize>>20).WithHint("export the dataset to a file, and pass its path")
			}
			input = append(input, '\n')
		}
		return nil
	})
	return input, err
}

// MaxStdinSize is the maximum size in bytes of the standard input of an exec step.
const MaxStdinSize = 256 << 20

// An outputParser converts a program's standard output to result.values.
type outputParser func(stdout []byte) ([]value.Value, error)

var outputParsers = map[string]outputParser{"jsonl": parseJSONLines, "csv": parseCSV, "lines": parseLines}

func convertOutputFormat(v value.Value) (outputParser, error) {
	name, _ := v.ToText()
	if parser := outputParsers[name]; parser != nil {
		return parser, nil
	}
	return nil, fmt.Errorf("unknown output format %s: %s", v, suggest.FormatHint(name, slices.Sorted(maps.Keys(outputParsers))))
}

func parseLines(stdout []byte) (values []value.Value, _ error) {
	for line := range bytes.Lines(stdout) {
		values = append(values, value.NewBytes(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))))
	}
	return values, nil
}

func parseJSONLines(stdout []byte) (values []value.Value, _ error) {
	lines, _ := parseLines(bytes.TrimPrefix(stdout, []byte("\uFEFF")))
	for i, line := range lines {
		if strings.TrimSpace(line.GetText()) == "" {
			continue
		}
		parsed, err := value.ParseJSON(line.GetText())
		if err != nil {
			return nil, fmt.Errorf("line %d, %s, is not JSON (log messages belong on standard error): %w", i+1, line, err)
		}
		values = append(values, parsed)
	}
	return values, nil
}

func parseCSV(stdout []byte) (records []value.Value, _ error) {
	if len(bytes.TrimSpace(stdout)) == 0 {
		return nil, nil
	}
	reader, err := datafile.NewReader("stdout.csv", io.NopCloser(bytes.NewReader(stdout)), datafile.ReadOptions{})
	if err != nil {
		return nil, err
	}
	shape := &value.Shape{Names: reader.GetColumns(), IsRecord: true}
	for {
		fields, err := reader.ReadRecord()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		records = append(records, shape.NewMapping(value.ConvertToList(fields, func(field datafile.Field) value.Value { return value.NewText(field.Text) }).GetItems()...))
	}
}
