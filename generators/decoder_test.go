package generators

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
)

const decoderFunctions = `
vars: {buckets: 8, width: 3}
functions:
  uid: {args: [n], return: '${uint(n, width)}'}
  descending: {args: [s], return: '${invert(s)}\xFF'}
  prefixed: {args: [s], return: '${varint(zigzag(len(s))) + s}'}
  esc: {args: [s], return: '${replace(replace(replace(s, "%", "%9$"), "!", "%0$"), " ", "%2$")}'}
  countdown: {args: [n], return: '${n == 0 ? "" : "x" + countdown(n - 1)}'}
`

// compileTable compiles a table t with the given keys, and a dataset d.
func compileTable(t fataler, tableKeys, dataset string) (*Program, *Table) {
	program, _ := mustCompile(t, fmt.Sprintf("%stables: {t: {families: [d, e], %s}}\ndata: {d: %s}", decoderFunctions, tableKeys, dataset))
	return program, program.Tables[0]
}

func sortCells(block hbase.Block) (sorted hbase.Block) {
	cells := slices.SortedStableFunc(block.IterateCells(), func(a, b hbase.Cell) int {
		if order := bytes.Compare(a.GetRow(), b.GetRow()); order != 0 {
			return order
		}
		return hbase.CompareInRow(a, b)
	})
	for _, cell := range slices.CompactFunc(cells, func(a, b hbase.Cell) bool { return bytes.Equal(a.GetKey(), b.GetKey()) }) {
		sorted = sorted.AppendCell(cell)
	}
	return sorted
}

// encodeDataset returns the records of d, and the rows that a table would have after loading them.
func encodeDataset(t fataler, program *Program, table *Table) (records []value.Value, rows hbase.Block) {
	err := table.StreamCells(program.NewEnv(context.Background()), program.names["d"].dataset.source, func(cells Cells) error {
		records, rows = append(records, cells.Records.GetItems()...), append(rows, cells.Block...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return records, sortCells(rows)
}

func decodeRows(table *Table, rows hbase.Block) (records []value.Value, err error) {
	decoder, err := table.GetDecoder(nil)
	if err != nil {
		return nil, err
	}
	rowDecoder := decoder.NewRowDecoder(table.program.NewEnv(context.Background()))
	for row := range rows.IterateRows() {
		err = errors.Join(err, rowDecoder.DecodeRow(row, func(record []value.Value) error {
			records = append(records, decoder.Shape.NewMapping(slices.Clone(record)...))
			return nil
		}))
	}
	return records, err
}

// assertSameRecords compares with ==, in any order. The expected records may also have the field i.
func assertSameRecords(t fataler, expected, actual []value.Value) {
	if len(expected) != len(actual) {
		t.Fatal("expected ", value.NewList(expected), ", actual ", value.NewList(actual))
	}
	for _, record := range expected {
		if !slices.ContainsFunc(actual, func(candidate value.Value) bool {
			return !slices.ContainsFunc(record.GetMap().GetNames(), func(name string) bool {
				expectedField, _ := record.GetMap().LookupValue(name)
				actualField, found := candidate.GetMap().LookupValue(name)
				isEqual, _ := value.Equal(expectedField, actualField)
				return !isEqual && (found || name != "i")
			})
		}) {
			t.Fatal("expected the record ", record, " in ", value.NewList(actual))
		}
	}
}

// withFields returns a dataset of 40 records, with a field for each pair of a name and an expression.
func withFields(pairs ...string) string {
	var fields []string
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, fmt.Sprintf("%s: '${%s}'", pair[0], pair[1]))
	}
	return "{repeat: 40, fields: {" + strings.Join(fields, ", ") + "}}"
}

const (
	anyTime = `randTime("2020-01-01", "2030-01-01")`
	anyInt  = "randInt(-MaxInt64, MaxInt64)"
	anyWord = "letters(randInt(1, 9))"
)

var roundTripCases = map[string][2]string{
	"text and numbers": {
		"rowkey: '${user}/${i}', cells: {d:cents: '${cents}', d:price: '${price}', d:paid: '${paid}', d:at: '${at}', d:zip: '${zip}', d:note: '${note}'}",
		withFields("user", anyWord, "cents", anyInt, "price", "randFloat(-9, 9)", "paid", "i % 2 == 0", "at", anyTime, "zip", "digits(2)", "note", `pick([nil, "", "a b"])`),
	},
	"fixed widths": {
		"rowkey: '${i8(a)}${i16le(b)}${name}${flipSign(i64(c))}${invert(i32(i))}', cells: {d:v: '${f64(x)}${boolean(ok)}${uid(b + 200)}', d:m: '${decimal(m)}'}",
		withFields("a", "randInt(-128, 127)", "b", "randInt(-99, 99)", "name", "randBytes(randInt(0, 5))", "c", anyInt, "x", "normal(0, 1e9)", "ok", "i > 5", "m", `string(i) + ".50"`),
	},
	"a reversed timestamp": {
		`rowkey: '${phone}_${MaxInt64 - millis(at)}${tail}', cells: {d:date: '${formatTime(at, "yyyyMMddhhmmss")}'}`,
		withFields("phone", `pick(["a_b", "158"])`, "at", anyTime, "tail", anyWord),
	},
	"the most precise time": {
		`rowkey: '${formatTime(at, "yyyyMMdd")}${i}', cells: {d:s: '${seconds(at)}', d:ms: '${i64(millis(at))}'}`, withFields("at", anyTime),
	},
	"a date and an hour in two places": {
		`rowkey: '${i}|${formatTime(at, "yyyy-MM-dd")}', cells: {'d:${formatTime(at, "HHmmssSSS")}': x}`, withFields("at", anyTime),
	},
	"a quotient and a remainder": {
		"fields: {hour: '${floorTo(t, 3600)}'}, rowkey: '${i32(hour)}${i}', cells: {'d:${i16(t % 3600)}': '${div(n, 7)} ${floorMod(n, 7)}'}",
		withFields("t", "randInt(0, MaxInt32)", "n", "randInt(0, 999)"),
	},
	"salts and hashes": {
		"fields: {body: '${tenant}|${i}', salt: '${floorMod(murmur3(body), buckets)}'}, rowkey: '${salt}${hex(md5(tenant))[:4]}${tenant[-1:]}${body}', cells: {d:sum: '${crc32(body)}'}",
		withFields("tenant", anyWord),
	},
	"a hashed key whose field is in a cell": {"rowkey: '${sha1(id)}', cells: {d:id: '${id}'}", withFields("id", "letters(12)")},
	"padding": {
		`rowkey: '${padLeft(i, 4, "0")}${padRight(name, 9, "\x00")}${padLeft(n, 4, "0")}', cells: {d:v: '${format("%05d-%-9s%03x", n, name, i)}', d:w: '${format("%s:%06d", code, m)}'}`,
		withFields("name", anyWord, "n", "randInt(-99, 99)", "code", anyWord, "m", "randInt(-999, 9999999)"),
	},
	"self-delimiting encodings": {
		`rowkey: '${vlong(a)}${ordered("string", s, "desc")}${varint(zigzag(b))}${ordered("int64", i)}${rest}', cells: {d:v: '${prefixed(s)}${prefixed(u + "|" + w)}${i16(len(z))}${z}${n}'}`,
		withFields("a", anyInt, "s", anyWord, "b", anyInt, "rest", "randBytes(3)", "u", anyWord, "w", anyWord, "z", "digits(randInt(0, 4))", "n", anyInt),
	},
	"separator bytes in numbers": {
		`rowkey: '${tenant}\x00${descending(name)}${i64(n)}|${i32(i * 124)}${id}', cells: {d:v: 1}`,
		withFields("tenant", anyWord, "name", anyWord, "n", "pick([0, -1, 124])", "id", anyWord),
	},
	"escaped separators": {
		`rowkey: '${esc(user)}!${esc(flow)}!${i}', cells: {d:v: '${replace(replace(a, "~", "~~"), ",", "~,")},${b}'}`,
		withFields("user", `pick(["a!b", "%0$", " %"])`, "flow", `pick(["!", "x y!"])`, "a", `pick(["~", ",", "~,~~"])`, "b", anyWord),
	},
	"reversal and text encodings": {
		"rowkey: '${reverseText(string(i))}.${upper(hex(b))}', cells: {d:v: '${toBase64(reverseBytes(c))}', d:w: '${unhex(h)}', d:r: '${string(n, 36)}'}",
		withFields("b", "randBytes(4)", "c", "randBytes(5)", "h", "hex(randBytes(8))", "n", anyInt),
	},
	"conditions and defaults": {
		`rowkey: '${open ? "Y" : "N"}${i}', cells: {d:rank: '${rank == nil ? nil : f64(rank)}', d:c: '${let x = c ?? "none"; x + "!"}'}`,
		withFields("open", "i % 3 == 0", "rank", "pick([nil, 1.5])", "c", anyWord),
	},
	"JSON and gzip": {
		"fields: {body: {id: '${i}', tags: '${tags}', at: '${millis(at)}'}}, rowkey: 'k${i}', cells: {d:v: '\\x01${gzip(toJSON(body))}', d:w: '${toJSON([a, {b: b}])}'}",
		withFields("tags", "[letters(1), i]", "at", anyTime, "a", anyWord, "b", "{x: 1.5}"),
	},
	"lists and members": {
		`rowkey: '${i32(i)}${join(map(pairs, uid(#[0]) + uid(#[1])))}', cells: {d:tags: '${join(tags, ",")}', d:home: '${join([home.city, home.zip], "/")}', d:z: '${i64(interleave(x, y))}'}`,
		withFields("pairs", "map(0..i % 3, [#, randInt(0, 999)])", "tags", "map(1..i % 3, letters(2))", "home", "{city: letters(3), zip: digits(4)}", "x", "randInt(0, 9999)", "y", "i"),
	},
	"a record for each column": {
		"fields: {hour: '${floorTo(time, 3600)}'}, rowkey: '${uid(metric)}${uint(hour, 4)}', cells: {'d:${uint((time - hour) * 16 + 7, 2)}': '${i64(v)}', e:unit: '${unit}'}",
		withFields("metric", "i % 2", "time", "1700000000 + i * 500", "v", anyInt, "unit", `i % 2 == 0 ? "ms" : "s"`),
	},
	"columns joined by their placeholder": {
		"rowkey: '${user}', cells: {'d:${item}_count': '${n}', 'd:${item}_note': '${note}', 'e:${item}': '${i}'}",
		withFields("user", "i % 3", "item", "letters(8)", "n", anyInt, "note", `pick([nil, "x"])`),
	},
	"a record for each version": {
		"rowkey: '${user}', timestamp: '${millis(at)}', cells: {'d:${word}': '${i}', e:v: '${v}'}",
		withFields("user", "i % 2", "at", anyTime, "word", `pick(["a", "b"])`, "v", anyInt),
	},
	"timestamps of cells": {
		"rowkey: '${id}', cells: {d:created: '${id}', e:slot: {value: '${i64(slot)}', timestamp: '${i}'}}", withFields("id", "i % 4", "slot", anyInt),
	},
	"each": {
		"rowkey: '${i}', cells: {d:n: '${len(info)}', 'd:i!${key}': {each: info, value: '${i32(value)}'}, 'd:l!${key}': {each: list, value: '${value.a}|${value.b}'}, " +
			"'e:t${value}': {each: tags, value: ''}, e:m: {each: points, timestamp: '${key}', value: '${value}'}}",
		withFields("info", "{x: i, y: -1}", "list", "map(0..i, ({a: #, b: letters(2)}))", "tags", "sort([letters(5), letters(6)])", "points", `{"100": 1.5, "200": i}`),
	},
}

func TestDecodingRestoresRecords(t *testing.T) {
	for name, testCase := range roundTripCases {
		t.Run(name, func(t *testing.T) {
			program, table := compileTable(t, testCase[0], testCase[1])
			expected, rows := encodeDataset(t, program, table)
			actual, err := decodeRows(table, rows)
			if err != nil {
				t.Fatal(err)
			}
			assertSameRecords(t, expected, actual)
		})
	}
}

// The table's own encoder is the oracle: whatever a damaged row decodes to must produce exactly that row.
func TestDecodedRecordsProduceTheirRow(t *testing.T) {
	for name, testCase := range roundTripCases {
		if name == "JSON and gzip" { // other bytes can have the same meaning
			continue
		}
		program, table := compileTable(t, testCase[0], testCase[1])
		_, rows := encodeDataset(t, program, table)
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			row := damageRow(t, rapid.SampledFrom(slices.Collect(rows.IterateRows())).Draw(t, "row"))
			records, err := decodeRows(table, row)
			if _, isRowError := errors.AsType[*RowError](err); isRowError {
				return
			} else if err != nil {
				t.Fatal(err)
			}
			var encoded hbase.Block
			for _, record := range records {
				cells, err := table.BuildRecordCells(program.NewEnv(context.Background()), record.GetMap())
				if err != nil {
					t.Fatal(record, err)
				}
				encoded = append(encoded, cells.Block...)
			}
			if !bytes.Equal(sortCells(encoded), row) {
				t.Fatalf("%s produce %q, expected %q", value.NewList(records), sortCells(encoded), row)
			}
		}))
	}
}

func damageRow(t *rapid.T, row hbase.Block) (damaged hbase.Block) {
	damage := func(data []byte) []byte {
		from := rapid.IntRange(0, len(data)).Draw(t, "from")
		return slices.Replace(slices.Clone(data), from, min(len(data), from+rapid.IntRange(0, 2).Draw(t, "length")), rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(t, "bytes")...)
	}
	cells := slices.Collect(row.IterateCells())
	key, kind, index := row.GetRowKey(), rapid.IntRange(0, 3).Draw(t, "kind"), rapid.IntRange(0, len(cells)-1).Draw(t, "cell")
	if kind == 0 {
		key = damage(key)
	}
	if len(key) == 0 || kind == 3 && len(cells) == 1 {
		return row
	}
	for i, cell := range cells {
		qualifier, cellValue := cell.GetQualifier(), cell.GetValue()
		switch {
		case i == index && kind == 1:
			qualifier = damage(qualifier)
		case i == index && kind == 2:
			cellValue = damage(cellValue)
		case i == index && kind == 3:
			continue
		}
		damaged = damaged.AppendKeyValue(key, cell.GetFamily(), qualifier, cell.GetTimestamp(), hbase.TypePut, cellValue)
	}
	return sortCells(damaged)
}

// A random key may be rejected, and a row may be ambiguous, but a decoded record is always the original one.
func TestRandomKeyNeverDecodesToAnotherRecord(t *testing.T) {
	text, number := `join(map(1..randInt(1, 4), pick(["a", "7", "_", "|"])))`, "randInt(0, 9999)"
	encodings := [][2]string{
		{"X", text}, {"X", number}, {"i64(X)", anyInt}, {"varint(X)", number}, {"MaxInt64 - X", number}, {"hex(X)", text}, {"esc(X)", text}, {"prefixed(X)", text},
		{`padLeft(X, 4, "0")`, number}, {`padRight(X, 4, " ")`, text}, {"descending(X)", text}, {`ordered("string", X)`, text}, {"millis(X)", anyTime}, {"uid(X * 2 + 1)", number},
	}
	decodedCount := 0
	rapid.Check(t, func(t *rapid.T) {
		var rowkey string
		var fields []string
		for i, encoding := range rapid.SliceOfN(rapid.SampledFrom(encodings), 1, 4).Draw(t, "encodings") {
			name := fmt.Sprint("f", i)
			rowkey += "${" + strings.ReplaceAll(encoding[0], "X", name) + "}" + rapid.SampledFrom([]string{"_", "|", `\x00`, "", "__"}).Draw(t, "separator")
			fields = append(fields, name, encoding[1])
		}
		program, table := compileTable(t, "rowkey: '"+rowkey+"', cells: {'d:${i}': x}", withFields(fields...))
		if _, err := table.GetDecoder(nil); err != nil {
			if !strings.Contains(err.Error(), "cannot be split") {
				t.Fatal(rowkey, err)
			}
			return
		}
		records, _ := encodeDataset(t, program, table)
		for _, record := range records {
			cells, _ := table.BuildRecordCells(program.NewEnv(context.Background()), record.GetMap())
			decoded, err := decodeRows(table, cells.Block)
			if err == nil {
				decodedCount++
				assertSameRecords(t, []value.Value{record}, decoded)
			} else if !strings.Contains(err.Error(), "is ambiguous") {
				t.Fatal(rowkey, record, err)
			}
		}
	})
	if decodedCount < 100 {
		t.Errorf("only %d rows were decoded", decodedCount)
	}
}

func TestTemplateThatCannotBeInvertedIsNamed(t *testing.T) {
	for tableKeys, expected := range map[string]string{
		"rowkey: '${hex(md5(id))}'":                        "${hex(md5(id))} cannot be inverted, and no other template stores the field id",
		"rowkey: '${a}${b}'":                               "${a} and ${b} cannot be split",
		"rowkey: '${a}${i8(n)}${varint(b)}'":               "${a} and ${varint(b)} cannot be split",
		"rowkey: '${floorMod(crc32(id), 16)}${id}'":        "${floorMod(crc32(id), 16)} and ${id} cannot be split",
		"rowkey: 'x${lower(name)}'":                        "${lower(name)} cannot be inverted",
		"rowkey: '${reverseURL(url)}'":                     "${reverseURL(url)} cannot be inverted",
		`rowkey: '${replace(s, " ", "_")}'`:                `${replace(s, " ", "_")} cannot be inverted`,
		`rowkey: '${padRight(n, 6, "0")}'`:                 `${padRight(n, 6, "0")} cannot be inverted`,
		`rowkey: '${formatTime(at, "yyyyMMddhhmm")}'`:      "the field at",
		"rowkey: '${i64(a * 1000 + b)}'":                   "${i64(a * 1000 + b)} cannot be inverted",
		"rowkey: '${f64(x * 0.1)}'":                        "${f64(x * 0.1)} cannot be inverted",
		"rowkey: '${countdown(n)}'":                        "${countdown(n)} cannot be inverted",
		"rowkey: '${id[0]}${md5(id)}'":                     "the field id",
		"rowkey: '${ok ? a : nil}'":                        "the field ok",
		"fields: {h: '${floorTo(t, 60)}'}, rowkey: '${h}'": "${floorTo(t, 60)} cannot be inverted, and no other template stores the field t",
		"rowkey: '${join(map(ids, md5(#)))}'":              "${join(map(ids, md5(#)))} cannot be inverted",
	} {
		_, table := compileTable(t, tableKeys+", cells: {d:v: x}", "[]")
		if _, err := table.GetDecoder(nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: expected %q, actual %v", tableKeys, expected, err)
		}
	}
}

// buildRow takes pairs of a column and a value, in HBase's order. A column may end in @ and a timestamp.
func buildRow(key string, cells ...string) (row hbase.Block) {
	for pair := range slices.Chunk(cells, 2) {
		name, timestamp := pair[0], int64(math.MaxInt32)
		if before, after, hasTimestamp := strings.Cut(name, "@"); hasTimestamp {
			name = before
			timestamp, _ = value.NewText(after).ToInt()
		}
		row = row.AppendKeyValue([]byte(key), []byte(name[:1]), []byte(name[2:]), timestamp, hbase.TypePut, []byte(pair[1]))
	}
	return row
}

func TestRowsAreDecodedOrRejectedWithReason(t *testing.T) {
	const salted = "rowkey: '${uint(len(id), 1)}${id}', cells: {d:n: '${i16(n)}', d:note: '${note}'}"
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, gzip.NoCompression)
	fmt.Fprint(writer, `{ "b": 2, "a": 1 }`)
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	for _, testCase := range []struct {
		tableKeys string
		row       hbase.Block
		expected  string
	}{
		{salted, buildRow("\x02ab", "d:n", "\x00\x07"), `[{id: "ab", n: 7, note: nil}]`},
		{salted, buildRow("\x03ab", "d:n", "\x00\x07"), `in the row key, expected "\x02" for ${uint(len(id), 1)}, but found "\x03"`},
		{salted, buildRow("\x02ab", "d:n", "7"), `in d:n, ${i16(n)}: fromI16: expected 2 bytes`},
		{salted, buildRow("\x02ab", "d:note", "x"), "the column d:n is missing"},
		{salted, buildRow("\x02ab", "d:n", "\x00\x07", "d:other", "x"), "no template for the column d:other"},
		{salted, buildRow("\x02ab", "d:n@2", "\x00\x07", "d:n@1", "\x00\x06"), "d:n has several versions"},
		{"rowkey: '${a}_${b}', cells: {d:v: x}", buildRow("x_y_z", "d:v", "x"), `"x_y_z" is ambiguous`},
		{"rowkey: '${a}_${b}', cells: {d:v: x}", buildRow("xy", "d:v", "x"), `"xy" cannot be split into ${a} "_" ${b}`},
		{"rowkey: '${a}_${b}', cells: {d:v: x}", buildRow("x_y", "d:v", "z"), `in d:v, expected "x", but found "z"`},
		{"rowkey: '${a}_${b}', cells: {d:a: '${a}'}", buildRow("x_y_z", "d:a", "x_y"), `[{a: "x_y", b: "z"}]`},
		{"rowkey: '${a}_${int(b)}', cells: {d:v: x}", buildRow("x_y_5", "d:v", "x"), `[{a: "x_y", b: 5}]`},
		{"rowkey: '${a}_${b}_${c}_${d}_${int(e)}', cells: {d:v: x}", buildRow(strings.Repeat("_", 30_000), "d:v", "x"), "is ambiguous"},
		{`rowkey: '${padLeft(a, 2, "0")}${padLeft(b, 2, "0")}', cells: {d:v: x}`, buildRow("12301", "d:v", "x"), `expected 2 bytes for ${padLeft(b, 2, "0")}`},
		{`rowkey: '${padLeft(a, 2, "0")}', cells: {d:v: x}`, buildRow("5", "d:v", "x"), `expected "05" for ${padLeft(a, 2, "0")}, but found "5"`},
		{"rowkey: '${varint(n)}', cells: {d:v: x}", buildRow("\x81\x00", "d:v", "x"), `expected "\x01"`},
		{"rowkey: k, cells: {d:v: '${gzip(toJSON({a: a, b: b}))}'}", buildRow("k", "d:v", compressed.String()), "[{a: 1, b: 2}]"},
		{"rowkey: k, cells: {d:v: '${gzip(toJSON({a: a}))}'}", buildRow("k", "d:v", compressed.String()), "in d:v, expected"},
		{"rowkey: k, cells: {'d:${a}': x, 'e:${b}': x}", buildRow("k", "d:1", "x", "d:2", "x", "e:1", "x", "e:2", "x"), "the row is ambiguous"},
		{"rowkey: k, cells: {'d:${a}': '${x}', 'd:${b}': '${y}'}", buildRow("k", "d:1", "x"), "the column d:1 is ambiguous"},
		{"rowkey: k, timestamp: '${at}', cells: {d:n: '${i8(n)}', 'e:${w}': x}", buildRow("k", "d:n@7", "\x01", "e:a@5", "x", "e:b@7", "x"), `[{n: nil, at: 5, w: "a"}, {n: 1, at: 7, w: "b"}]`},
		{"rowkey: '${at}', timestamp: '${at}', cells: {d:v: x}", buildRow("5", "d:v@6", "x"), "in the timestamp, expected 5 for ${at}, but found 6"},
	} {
		_, table := compileTable(t, testCase.tableKeys, "[]")
		records, err := decodeRows(table, testCase.row)
		actual := value.NewList(records).String()
		if err != nil {
			actual = err.Error()
		}
		if !strings.Contains(actual, testCase.expected) {
			t.Errorf("%s: expected %s, actual %.300s", testCase.tableKeys, testCase.expected, actual)
		}
	}
}

func TestKeyIsDecodedAsFarAsPossible(t *testing.T) {
	for _, testCase := range [][3]string{
		{`rowkey: '${user}\x00${i64(MaxInt64 - millis(at))}'`, "u0\x00" + string(binary.BigEndian.AppendUint64(nil, math.MaxInt64-1714550400000)), "user=u0 at=2024-05-01T08:00"},
		{"fields: {salt: '${len(s)}', hour: '${floorTo(t, 60)}'}, rowkey: '${i8(salt)}${i8(hour)}${md5(x)}${s}'", "\x00\x3C0123456789abcdefa b", `hour=60 s="a b"`},
		{"rowkey: '${i64(n)}'", "short", ""},
	} {
		program, table := compileTable(t, testCase[0], "[]")
		var pairs []string
		for _, field := range table.DecodeKey(program.NewEnv(t.Context()), []byte(testCase[1])) {
			pairs = append(pairs, field.Name+"="+field.Text)
		}
		if actual := strings.Join(pairs, " "); actual != testCase[2] {
			t.Errorf("%s: expected %s, actual %s", testCase[0], testCase[2], actual)
		}
	}
}

func TestDecodingAllocatesLessThanOncePerRow(t *testing.T) {
	program, table := compileTable(t, `rowkey: '${uint(crc32(user) % 8, 1)}${user}|${i64(MaxInt64 - millis(at))}${i16(i)}', cells: {d:cents: '${cents}', d:n: '${i32(n)}'}`,
		withFields("user", anyWord, "at", anyTime, "cents", anyInt, "n", "i"))
	_, rows := encodeDataset(t, program, table)
	decoder, err := table.GetDecoder(nil)
	if err != nil {
		t.Fatal(err)
	}
	rowDecoder := decoder.NewRowDecoder(program.NewEnv(t.Context()))
	allocationCount := testing.AllocsPerRun(10, func() {
		for row := range rows.IterateRows() {
			if err := rowDecoder.DecodeRow(row, func([]value.Value) error { return nil }); err != nil {
				t.Fatal(err)
			}
		}
	})
	if allocationCount > 4 {
		t.Errorf("40 rows needed %v allocations, expected at most 4", allocationCount)
	}
}

func BenchmarkDecodeRow(b *testing.B) {
	program, table := compileTable(b, `rowkey: '${padLeft(i, 26, "0")}${user}\x00${i64(MaxInt64 - millis(at))}', timestamp: 1, cells: {d:cents: '${cents}', d:n: '${i32(n)}', d:status: '${status}'}`,
		withFields("user", anyWord, "at", anyTime, "cents", "randInt(0, 99999)", "n", "i", "status", anyWord))
	_, block := encodeDataset(b, program, table)
	decoder, err := table.GetDecoder(nil)
	if err != nil {
		b.Fatal(err)
	}
	rowDecoder, rows := decoder.NewRowDecoder(program.NewEnv(b.Context())), slices.Collect(block.IterateRows())
	for i := 0; b.Loop(); i++ {
		if err := rowDecoder.DecodeRow(rows[i%len(rows)], func([]value.Value) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
