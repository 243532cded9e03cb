package datafile

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/support/escape"
)

// hasByteOrderMark reports whether text starts with a UTF-8 or UTF-16 byte-order mark.
func hasByteOrderMark(text string) bool {
	return strings.HasPrefix(text, "\uFEFF") || strings.HasPrefix(text, "\xFF\xFE") || strings.HasPrefix(text, "\xFE\xFF")
}

func appendLine(dst []byte, field Field, isFirstLine bool) ([]byte, error) {
	const suffix = ", which a plain text file cannot represent; export to .csv, .tsv or .jsonl"
	switch {
	case field.Kind == Null:
		return nil, errors.New("the value is nil" + suffix)
	case strings.ContainsAny(field.Text, "\r\n"):
		return nil, errors.New("the value has a line break" + suffix)
	case isFirstLine && hasByteOrderMark(field.Text):
		return nil, errors.New("the value starts with a byte-order mark" + suffix)
	}
	return append(dst, field.Text...), nil
}

func appendObject(dst []byte, columns []string, fields []Field) ([]byte, error) {
	dst = append(dst, '{')
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(escape.AppendJSONString(dst, columns[i]), ':')
		switch {
		case field.Kind == Null:
			dst = append(dst, "null"...)
		case field.Kind == JSON:
			compact := jsontext.Value(field.Text)
			if err := compact.Compact(); err != nil {
				return nil, fmt.Errorf("field %s is not valid JSON: %w", columns[i], err)
			}
			dst = append(dst, compact...)
		case field.Kind == Text, !jsontext.Value(field.Text).IsValid(): // JSON has no NaN or Infinity
			dst = escape.AppendJSONString(dst, field.Text)
		default:
			dst = append(dst, field.Text...)
		}
	}
	return append(dst, '}'), nil
}

// appendRow writes a row of CSV or TSV, with quotes wherever reading would otherwise change it.
func appendRow(dst []byte, format format, fields []Field, isFirstLine, resemblesHeader bool) []byte {
	resemblesEmptyRow := !slices.ContainsFunc(fields, func(f Field) bool { return strings.TrimSpace(f.Text) != "" })
	quoteAll := format == tsvFormat && slices.ContainsFunc(fields, func(f Field) bool { return strings.Contains(f.Text, "\n") })
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, format.getDefaultDelimiter())
		}
		text := field.Text
		isEscaped := format == csvFormat && needsFormulaEscape(text)
		if isEscaped {
			text = formulaEscape + text
		}
		if isEscaped || quoteAll || i == 0 && (resemblesEmptyRow || resemblesHeader) || needsQuotes(text, format) || isFirstLine && isAmbiguousInFirstRow(text) {
			dst = append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
		} else {
			dst = append(dst, text...)
		}
	}
	return dst
}

func needsQuotes(text string, format format) bool {
	if format == tsvFormat {
		return strings.HasPrefix(text, `"`) || strings.ContainsAny(text, "\t\r\n")
	}
	return strings.ContainsAny(text, delimiters+"\"\r\n")
}

// isAmbiguousInFirstRow reports whether a reader would misinterpret text, if unquoted, in the first row.
func isAmbiguousInFirstRow(text string) bool {
	return hasByteOrderMark(text) || strings.HasPrefix(text, separatorHint) ||
		text != strings.TrimSpace(text) || strings.Contains(text, "\x00")
}
