package functions_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hbrun/hbrun/internal/testutil/expressiontest"
)

func TestCodecsRejectInvalidInput(t *testing.T) {
	emptyScenario.CheckCases(t, cases{
		{"trailing bytes", `fromVarint("\x01\x02")`, `error: has 2 bytes, but the value ends after 1`},
		{"a truncated vlong", `fromVlong("\x8E\x01")`, `error: the input ends before the value does`},
		{"a varint of 70 bits", `fromVarint(repeat("\xFF", 9) + "\x7F")`, `error: more than 64 bits`},
		{"a little-endian overflow", `i16le(32768)`, `error: the range is -32768 to 32767`},
		{"a misspelled type", `ordered("int46", 1)`, `error: unknown type "int46"`},
		{"an unknown order", `ordered("int64", 1, "down")`, `error: unknown order "down"`},
		{"an ordered overflow", `ordered("int8", 128)`, `error: 128 does not fit`},
		{"a terminator in a string", `ordered("string", "a\x00")`, `error: use the type blob`},
		{"a terminator in a descending blobCopy", `ordered("blobCopy", "\x00", "desc")`, `error: cannot contain the byte \x00`},
		{"text as a numeric", `ordered("numeric", "1,5")`, `error: "1,5" is not a decimal number`},
		{"an unknown header", `fromOrdered("a")`, `error: \x61, is not a header`},
		{"a negative coordinate", `interleave(-1, 0)`, `error: -1 does not fit`},
		{"a coordinate of 22 bits", `interleave(0, 0, 2 ** 21)`, `error: the range is 0 to 2097151`},
		{"an index of 64 bits", `fromInterleave(-1, 3)`, `error: more than the 63 bits`},
		{"uncompressed input", `fromGzip("some plain text")`, `error: invalid header`},
		{"truncated gzip", `fromGzip(gzip("abc")[:20])`, `error: the input ends before`},
		{"a seed of 33 bits", `murmur3("a", 2 ** 32)`, `error: the seed must be at most`},
		{"the XXH64 of no bytes", `hex(i64(xxhash64("")))`, `"ef46db3751d8e999"`},
	})
}

func TestPatternAndNumberFunctions(t *testing.T) {
	emptyScenario.CheckCases(t, cases{
		{"too few arguments, in a branch that is not taken", `true ? 1 : format("%d%d", 1)`, `error: is 1, expected 2`},
		{"an unsupported conversion", `format("%e", 1.5)`, `error: "%e" is not supported`},
		{"an argument index", `format("%1$d", 1)`, `error: "%1$d" is not supported`},
		{"a trailing percent sign", `format("5%")`, `error: "%" is not supported`},
		{"zero padding of text", `format("%05s", "a")`, `error: Java rejects`},
		{"a fraction as an integer", `format("%d", 1.5)`, `error: expected an integer`},
		{"no group", `regexExtract("ab12", "[0-9]+")`, `"12"`},
		{"a named group", `regexExtract("a=1", "(a)=(?P<n>.)", "n")`, `"1"`},
		{"group 0", `regexExtract("a=1", "(a)=.", 0)`, `"a=1"`},
		{"no match", `regexExtract("a", "(b)")`, `nil`},
		{"a group that does not take part", `regexExtract("a", "(b)?a")`, `nil`},
		{"an unknown group", `regexExtract("a", "(a)", 2)`, `error: has no group 2`},
		{"an invalid digit", `int("fg", 16)`, `error: integer in radix 16`},
		{"radix 1", `string(5, 1)`, `error: the radix must be at least 2`},
		{"a square root", `sqrt(6.25)`, `2.5`},
		{"wrapping ends at the call", `wrap64(MaxInt64) + 1`, `error: put the expression in wrap64()`},
		{"the innermost width applies", `wrap32(div(wrap64(MaxInt32 * 4), 8))`, `1073741823`},
		{"floats do not wrap", `wrap32(int(1e10 * 2.0 / 1e9))`, `20`},
		{"a name from Java", `md5Hex("a")`, `error: hex(md5(b))`},
	})
}

func TestDeclarationsShadowBuiltInFunctions(t *testing.T) {
	expressiontest.Scenario(`
vars: {format: 1, ordered: 2}
functions:
  varint: {args: [n], return: 'v${n}'}
  protobuf: {args: [n], return: 'p${n}'}
  wrap64: {args: [n], return: '${n}'}
  square: {args: [n], return: '${n * n}'}`).CheckCases(t, cases{
		{"functions", `varint(1) + protobuf(2)`, `"v1p2"`},
		{"vars", `format("%d", format + ordered)`, `"3"`},
		{"a shadowed wrap64 does not wrap", `wrap64(MaxInt64 + 1)`, `error: overflows`},
		{"a called function does not wrap", `wrap32(div(square(65536), 65536))`, `65536`},
	})
}

func TestSchemaFunctionsRejectInvalidInput(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{
		"syntax.proto": "message A {", "import.proto": `syntax = "proto3"; import "absent.proto";`, "syntax.avsc": `{"type": "lnog"}`,
		"nulls.avsc": `{"type": "array", "items": "null"}`, "bom.avsc": "\uFEFF\"long\"\r\n",
		"loop.avsc": `{"type": "record", "name": "R", "fields": [{"name": "r", "type": "R"}]}`,
	} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const schemas = "../../../testdata/recorded/schemas/"
	expressiontest.Scenario(fmt.Sprintf("vars: {P: %sorder.proto, A: %sorder.avsc, D: '%s/'}", schemas, schemas, directory)).CheckCases(t, cases{
		{"a missing file, in a branch that is not taken", `true ? 1 : avro("absent.avsc", 1)`, `error: cannot read absent.avsc`},
		{"a misspelled message, in a branch that is not taken", `true ? 1 : protobuf(P, "Ordre", {})`, `error: did you mean "Order"`},
		{"a protobuf syntax error", `protobuf(D + "syntax.proto", "A", {})`, `error: syntax.proto:1:12`},
		{"a missing import", `protobuf(D + "import.proto", "A", {})`, `error: the import absent.proto is not in`},
		{"a nested message", `hex(protobuf(P, "Order.Line", {quantity: "2"}))`, `"1802"`},
		{"a misspelled field", `protobuf(P, "Order", {lines: [{quantiy: 1}]})`, `error: lines: item 0: Line has no field "quantiy"`},
		{"two fields of a oneof", `protobuf(P, "Order", {email: "a", token: "b"})`, `error: belong to the oneof payer`},
		{"a missing required field", `protobuf(P, "Order", {total: {}})`, `error: required field shop.Money.cents not set`},
		{"an unknown enum value", `protobuf(P, "Order", {status: "LOST"})`, `error: Status has no value "LOST"`},
		{"a negative uint32", `protobuf(P, "Order.Line", {quantity: -1})`, `error: the range is 0 to 4294967295`},
		{"an undeclared field", `fromProtobuf(P, "Order.Line", "\x20\x01")`, `error: no field with the number 4`},
		{"unset fields", `fromProtobuf(P, "Order.Line", "")`, `{sku: nil, bundle: nil, quantity: 0}`},
		{"an Avro syntax error", `avro(D + "syntax.avsc", 1)`, `error: lnog`},
		{"a byte-order mark", `hex(avro(D + "bom.avsc", "-2"))`, `"03"`},
		{"a missing Avro field", `avro(A, {})`, `error: Order needs the field "id"`},
		{"a misspelled Avro field in a union", `avro(A, {id: 1, parent: {id: 2, gfit: true}})`, `error: parent: Order has no field "gfit"`},
		{"an unknown symbol", `avro(A, {id: 1, status: "LOST"})`, `error: LOST`},
		{"an int overflow", `avro(A, {id: 1, counts: {a: 2 ** 31}})`, `error: does not fit`},
		{"text as a decimal", `avro(A, {id: 1, total: "abc"})`, `error: total: expected a number`},
		{"a decimal that would be rounded", `avro(A, {id: 1, total: "1.234"})`, `error: total:`},
		{"trailing bytes", `fromAvro(A, avro(A, {id: 1}) + "x")`, `error: but the value ends after`},
		{"truncated input", `fromAvro(A, avro(A, {id: 1})[:9])`, `error: the input ends before`},
		{"items without bytes", `fromAvro(D + "nulls.avsc", varint(zigzag(2 ** 60)))`, `error: more than the limit of 1000000 values`},
		{"a record that contains itself", `fromAvro(D + "loop.avsc", "")`, `error: nests deeper than the limit`},
	})
}
