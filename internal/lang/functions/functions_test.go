package functions_test

import (
	"testing"

	"github.com/hbrun/hbrun/internal/testutil/expressiontest"
)

type cases = []expressiontest.Case

const emptyScenario expressiontest.Scenario = ""

func TestEncodings(t *testing.T) {
	emptyScenario.CheckCases(t, cases{
		{"boundary values", `map([i8(-128), i8(127), i16(-32768), i32(MaxInt32), i64(-1)], hex(#))`, `["80", "7f", "8000", "7fffffff", "ffffffffffffffff"]`},
		{"maximum plus one", `i8(128)`, `error: 128 does not fit: the range is -128 to 127`},
		{"minimum minus one", `i32(-MaxInt32 - 2)`, `error: does not fit`},
		{"text and integral floats are converted", `[hex(i16("258")), hex(i16(258.0))]`, `["0102", "0102"]`},
		{"a fraction is rejected", `i32(1.5)`, `error: expected an integer`},
		{"an inexact float is rejected", `i64("9007199254740993.0")`, `error: expected an integer`},
		{"nil is rejected", `i64(nil)`, `error: but found nil`},
		{"unsigned", `[hex(uint(255, 1)), hex(uint(1, 3)), hex(uint(MaxInt64, 8)), fromUint("\xFF\xFF")]`, `["ff", "000001", "7fffffffffffffff", 65535]`},
		{"unsigned and too large", `uint(256, 1)`, `error: does not fit`},
		{"unsigned and negative", `uint(-1, 8)`, `error: does not fit`},
		{"unsigned and too wide", `uint(1, 9)`, `error: the width must be at most 8`},
		{"unsigned value above MaxInt64", `fromUint(i64(-1))`, `error: overflows`},
		{"the wrong length", `fromI64(i32(1))`, `error: expected 8 bytes`},
		{"a float widens as in Java", `fromF32(f32(0.1))`, `0.10000000149011612`},
		{"a float too large for 32 bits", `f32(1e39)`, `error: does not fit`},
		{"canonical NaN", `[hex(f32(0.0 / 0)), hex(f64("NaN")), hex(f64(-0.0))]`, `["7fc00000", "7ff8000000000000", "8000000000000000"]`},
		{"a nonzero byte is true", `[hex(boolean(false)), hex(boolean("true")), fromBoolean("\x01")]`, `["00", "ff", true]`},
		{"a number is not a boolean", `boolean(1)`, `error: expected true or false`},
		{"a decimal keeps its scale", `[hex(decimal("1.50")), fromDecimal(decimal("1.50")), fromDecimal(decimal(1.50))]`, `["000000020096", "1.50", "1.5"]`},
		{"truncated decimal", `fromDecimal("\x00\x00\x00\x00")`, `error: at least 5 bytes`},
	})
}

func TestBytesAndText(t *testing.T) {
	emptyScenario.CheckCases(t, cases{
		{"hex is lower case, and unhex takes either", `hex(unhex("aBCd"))`, `"abcd"`},
		{"odd number of hex digits", `unhex("abc")`, `error: pairs of hex digits`},
		{"slice", `[slice("abc", 1, 2), slice("abc", 3), slice(12345, 0, 2)]`, `["b", "", "12"]`},
		{"slice bounds are not clamped", `slice("abc", 1, 4)`, `error: out of range`},
		{"padding counts bytes and never truncates", `[padLeft(7, 3, "0"), padRight("é", 3, "\x00"), padLeft(1234, 3, 0)]`, `["007", "\xC3\xA9\x00", "1234"]`},
		{"multibyte padding", `padLeft(7, 3, "é")`, `error: one byte`},
		{"byte transformations", `[invert("\x00\xF0"), flipSign(i16(-1)), reverseBytes("é")]`, `["\xFF\x0F", "\x7F\xFF", "\xA9\xC3"]`},
		{"a transformation does not modify its argument", `let x = lower("AB"); [invert(x), x][1]`, `"ab"`},
		{"flipSign of empty text", `flipSign("")`, `error: at least one byte`},
		{"multibyte characters and invalid UTF-8 are preserved", `[reverseText("aé\xFF") == "\xFFéa", upper("é\xFF") == "É\xFF"]`, `[true, true]`},
		{"tokens", `[tokens(" a\tb\n c "), tokens("")]`, `[["a", "b", "c"], []]`},
		{"URLs", `map(["http://www.b.com/foo", "https://a.b:8080/x/?q=a.b", "a.b/", "a.b?u=http://c.d"], reverseURL(#))`, `["com.b.www/foo", "b.a:8080/x/?q=a.b", "b.a", "b.a?u=http://c.d"]`},
		{"trim", `[trim(" a "), trim("_a_", "_"), trim("éaé", "é"), trim("\xFF\xFEa\xFF", "\xFF")]`, `["a", "a", "a", "\xFEa"]`},
		{"affixes", `[trimPrefix("ab", "a"), trimSuffix("ab", "b"), hasPrefix("ab", "a"), hasSuffix("ab", "a")]`, `["b", "a", true, false]`},
		{"split", `[split("a,b,c", ","), split("a,b,c", ",", 2), splitAfter("a,b", ","), split("ab", ""), split("", ","), split("a", ",", 0)]`, `[["a", "b", "c"], ["a", "b,c"], ["a,", "b"], ["a", "b"], [""], []]`},
		{"replace", `[replace("aaa", "a", "bb"), replace("aaa", "a", "", 2), replace("ab", "", "-")]`, `["bbbbbb", "a", "-a-b-"]`},
		{"repeat", `[repeat("abc", 3), repeat("a", 0), repeat("", 5)]`, `["abcabcabc", "", ""]`},
		{"indexes and lengths count bytes", `[indexOf("éa", "a"), lastIndexOf("aa", "a"), indexOf("a", "b"), len("é")]`, `[2, 1, -1, 2]`},
		{"join converts scalars", `[join([1, 2.0, "a"], ","), join(["a", "b"])]`, `["1,2.0,a", "ab"]`},
		{"join rejects nil", `join([nil])`, `error: nil`},
		{"base64", `[toBase64("\xFF"), fromBase64("/w==")]`, `["/w==", "\xFF"]`},
		{"JSON keeps order and integers", `toJSON(fromJSON('{"b": 9007199254740993, "a": [null, 1.5]}'))`, `"{"b":9007199254740993,"a":[null,1.5]}"`},
		{"JSON duplicate keys, booleans and escaped bytes", `fromJSON(' {"a": 1, "b": [true, false, {}], "a": "\\udcff"} ')`, `{a: "\xFF", b: [true, false, {}]}`},
		{"trailing JSON data", `fromJSON("1 2")`, `error: expected JSON`},
		{"invalid JSON", `fromJSON("{")`, `error: expected JSON`},
	})
}

func TestHashesMatchPublishedVectors(t *testing.T) {
	emptyScenario.CheckCases(t, cases{
		{"RFC 1321", `hex(md5("abc"))`, `"900150983cd24fb0d6963f7d28e17f72"`},
		{"FIPS 180", `[hex(sha1("abc")), hex(sha256("abc"))]`, `["a9993e364706816aba3e25717850c26c9cd0d89d", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"]`},
		{"the check value, unsigned", `crc32("123456789") == 0xCBF43926`, `true`},
		{"FNV-1a, signed", `hex(i64(fnv64("a")))`, `"af63dc4c8601ec8c"`},
		{"empty input", `[murmur3(""), javaHash(""), javaBytesHash("")]`, `[0, 0, 1]`},
		{"a number is hashed as its digits", `md5(42) == md5("42")`, `true`},
	})
}

func TestNumbers(t *testing.T) {
	emptyScenario.CheckCases(t, cases{
		{"div truncates, and floorMod has the divisor's sign", `[div(-7, 2), floorMod(-7, 2), floorMod(7, -2), floorTo(-7, 5)]`, `[-3, 1, -1, -10]`},
		{"div by zero", `div(1, 0)`, `error: division by zero`},
		{"div overflows", `div(-9223372036854775808, -1)`, `error: overflows`},
		{"abs overflows", `abs(-9223372036854775808)`, `error: overflows`},
		{"floorTo overflows", `floorTo(-9223372036854775808, 7)`, `error: overflows`},
		{"rounding returns integers", `[round(-2.5), floor(1.5), ceil(1.5), round(MaxInt64), round(1.234 * 100) / 100.0]`, `[-3, 1, 2, 9223372036854775807, 1.23]`},
		{"conversions", `[int("007"), int(-1.9), float("1e3"), float("100000000000000000000.5"), log2(8)]`, `[7, -1, 1000.0, 1.0E20, 3.0]`},
		{"int overflows", `int(1e19)`, `error: overflows`},
		{"Go number syntax is rejected", `float("1_000")`, `error: expected a number`},
		{"Nan is text", `max("Nan", "Bob")`, `"Nan"`},
		{"lists at any depth", `[max([5, 7], 9, [[3, 12]]), min([5, 7], [[-1]]), max("9", "10"), max([]), mean([1, [2]], 3), median([3, 1, 2, 9])]`, `[12, -1, 10, nil, 2.0, 2.5]`},
		{"bits", `[bitand(10, 12), bitor(10, 12), bitxor(10, 12), bitnand(10, 12), bitnot(10), bitshl(1, 63), bitshr(-8, 1), bitushr(-5, 2)]`, `[8, 14, 6, 2, -11, -9223372036854775808, -4, 4611686018427387902]`},
		{"a negative shift", `bitshl(1, -1)`, `error: negative shift`},
	})
}

func TestCollections(t *testing.T) {
	emptyScenario.CheckCases(t, cases{
		{"a missing element is nil", `[first([]), last([1, 2]), get([1], 5), get([1], -1), get({a: 1}, "b"), get(nil, 1)]`, `[nil, 2, nil, 1, nil, nil]`},
		{"list transformations", `[take(1..5, 2), take([1], 9), reverse(1..3), concat([1], 2..3, []), flatten([1, [[2], 3..4]])]`, `[[1, 2], [1], [3, 2, 1], [1, 2, 3], [1, 2, 3, 4]]`},
		{"uniq compares values", `uniq([1, 1.0, "1", [1, 2], 1..2, {a: 1, b: 2}, {b: 2, a: 1}])`, `[1, "1", [1, 2], {a: 1, b: 2}]`},
		{"sort", `[sort([3, nil, 1.5]), sort(["a", "B"], "desc")]`, `[[nil, 1.5, 3], ["a", "B"]]`},
		{"sort of mixed kinds", `sort([1, "a"])`, `error: cannot compare`},
		{"mappings keep their order", `let m = merge({b: 1, a: 2}, {b: 3}); [keys(m), values(m), fromPairs(toPairs(m))]`, `[["b", "a"], [3, 2], {b: 3, a: 2}]`},
		{"types", `map([nil, true, 1, 1.0, "", now(), [], {}], type(#))`, `["nil", "bool", "int", "float", "string", "time.Time", "array", "map"]`},
	})
}

func TestDaylightSavingTransitionsResolveAsInJava(t *testing.T) {
	expressiontest.Scenario("timezone: America/New_York").CheckCases(t, cases{{"gap", `millis("2019-03-10T02:30:00")`, `1552203000000`}})
	expressiontest.Scenario("timezone: Europe/Berlin").CheckCases(t, cases{
		{"overlap", `millis("2019-10-27T02:30:00")`, `1572136200000`},
		{"overlap with an explicit offset", `millis("2019-10-27T02:30:00+01:00")`, `1572139800000`},
	})
}

func TestTimes(t *testing.T) {
	expressiontest.Scenario("timezone: '+08:00'").CheckCases(t, cases{
		{"text is parsed in the scenario's zone", `[millis("1970-01-01T08:00:01"), seconds("1970-01-01T00:00:01Z"), fromMillis(1500)]`, `[1000, 1, 1970-01-01T08:00:01.5+08:00]`},
		{"seconds round down", `seconds(fromMillis(-1))`, `-1`},
		{"boundary values", `[millis(fromMillis(MaxInt64)), millis(fromMillis(-MaxInt64 - 1))]`, `[9223372036854775807, -9223372036854775808]`},
		{"overflow", `millis(fromMillis(MaxInt64) + duration("1ms"))`, `error: overflow`},
		{"a number is not a time", `millis(2019)`, `error: expected a time`},
		{"a day that does not exist", `millis("2019-02-29")`, `error: expected a time`},
		{"patterns", `formatTime(parseTime("01/Mar/2019", "dd/MMM/yyyy"), "yyyyMMddHH XXX")`, `"2019030100 +08:00"`},
		{"parsing is strict", `parseTime("20190229", "yyyyMMdd")`, `error: parseTime`},
		{"floorTo counts from 1970 in UTC", `[floorTo("2019-03-01T08:59:59", "1h"), floorTo(now(), "1d")]`, `[2019-03-01T08:00:00+08:00, 2019-03-01T08:00:00+08:00]`},
		{"expr's date", `[date("15:04:05").Hour(), date("2023-08-14 00", "2006-01-02 15", "Europe/Zurich")]`, `[15, 2023-08-14T00:00:00+02:00]`},
		{"date rejects Local", `date("2023", "2006", "Local")`, `error: the time zone Local depends on the host`},
		{"timezone rejects Local", `timezone("Local")`, `error: the time zone Local depends on the host`},
		{"durations have days", `[duration("1d12h"), duration("-1.5d")]`, `[36h0m0s, -36h0m0s]`},
		{"a duration requires a unit", `duration(5)`, `error: with a unit`},
	})
}
