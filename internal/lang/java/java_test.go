package java

import (
	"encoding/hex"
	"flag"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

var vectorsFile = flag.String("vectors", "testdata/vectors.tsv", "the output of testdata/Vectors.java")

func mustSucceed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// vectorFunctions compute the last column of each kind of test vector from the preceding columns.
var vectorFunctions = map[string]func(args []string) string{
	"double": func(args []string) string {
		return string(AppendDouble(nil, math.Float64frombits(mustSucceed(strconv.ParseUint(args[0], 16, 64)))))
	},
	"decimal": func(args []string) string {
		data, err := EncodeDecimal(args[0])
		if err != nil {
			return "error"
		}
		return fmt.Sprintf("%x %s", data, mustSucceed(DecodeDecimal(data)))
	},
	"hash": func(args []string) string {
		text := string(mustSucceed(hex.DecodeString(args[0])))
		return fmt.Sprint(HashString(text), HashBytes(text))
	},
	"format": func(args []string) string {
		parseNumber := func(i int) int64 { return mustSucceed(strconv.ParseInt(args[i], 10, 64)) }
		index := time.Unix(parseNumber(1), parseNumber(2)).In(time.FixedZone("", int(parseNumber(3))))
		return string(mustSucceed(CompileTimePattern(args[0])).AppendFormat(nil, index))
	},
	"parse": func(args []string) string {
		index, err := mustSucceed(CompileTimePattern(args[0])).ParseTime(args[1], mustSucceed(time.LoadLocation("Europe/Berlin")))
		if err != nil {
			return "error"
		}
		return fmt.Sprint(index.UnixMilli())
	},
}

func TestResultsMatchJavaVectors(t *testing.T) {
	seen := map[string]bool{}
	for line := range strings.Lines(string(mustSucceed(os.ReadFile(*vectorsFile)))) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		kind, args, expected := fields[0], fields[1:len(fields)-1], fields[len(fields)-1]
		seen[kind] = true
		if actual := vectorFunctions[kind](args); actual != expected {
			t.Errorf("%s %q = %s, expected %s", kind, args, actual, expected)
		}
	}
	if len(seen) != len(vectorFunctions) {
		t.Errorf("the vectors cover only %v", seen)
	}
}

func TestParseTimeAppliesDefaultsAndRejectsInvalidInput(t *testing.T) {
	for _, c := range []struct{ description, pattern, text, expected string }{
		{"missing fields default to their minimum", "yyyy-MM", "2019-03", "2019-03-01 00:00:00 +0000"},
		{"a quarter starts with its first month", "yyyyQQQ", "2019Q3", "2019-07-01 00:00:00 +0000"},
		{"invalid day", "yyyyMMdd", "20190229", "the day of the month is out of range"},
		{"invalid hour", "yyyyMMddHH", "2019022824", "the hour is out of range"},
		{"12-hour field without AM or PM", "yyyyMMddhh", "2019022803", "the hour of the day is H"},
		{"week-based year", "YYYY-MM-dd", "2019-12-30", "the year is y"},
		{"missing year", "MMM d", "Mar 1", "has no year"},
		{"trailing text", "yyyy", "2019 ", `unexpected trailing text " "`},
		{"a wrong separator", "yyyy-MM", "2019/03", `expected "-" at "/03"`},
		{"conflicting fields", "yyyy MM MMM", "2019 02 Mar", "conflicting values for the month"},
		{"an unknown letter", "yyyy-MM-ddTHH", "", "the letter T is not supported; for literal text, write 'T'"},
		{"too many letters", "ddd", "", "ddd is not supported"},
		{"optional sections", "yyyy[MM]", "", "[ is not supported"},
		{"unterminated quote", "yyyy'T", "", "unterminated quote"},
	} {
		var parsed time.Time
		pattern, err := CompileTimePattern(c.pattern)
		if err == nil {
			parsed, err = pattern.ParseTime(c.text, time.UTC)
		}
		if actual := fmt.Sprint(parsed, err); !strings.Contains(actual, c.expected) {
			t.Errorf("%s: the result is %s, expected %s", c.description, actual, c.expected)
		}
	}
}

func TestDecodeDecimalRejectsMissingUnscaledValue(t *testing.T) {
	if text, err := DecodeDecimal(make([]byte, scaleSize)); err == nil {
		t.Errorf("DecodeDecimal of only a scale = %s, expected an error", text)
	}
}

func TestFormattingDoesNotAllocate(t *testing.T) {
	pattern, buffer := mustSucceed(CompileTimePattern("EEE YYYY-ww yyyy-MMM-dd HH:mm:ss.SSSXXX")), make([]byte, 0, 100)
	if n := testing.AllocsPerRun(10, func() { AppendDouble(pattern.AppendFormat(buffer, time.Now()), 1e30) }); n > 0 {
		t.Errorf("%v allocations, expected 0", n)
	}
}

func BenchmarkAppendFormat(b *testing.B) {
	pattern, buffer, now := mustSucceed(CompileTimePattern("yyyyMMddHHmmss")), make([]byte, 0, 100), time.Now().UTC()
	for b.Loop() {
		pattern.AppendFormat(buffer, now)
	}
}
