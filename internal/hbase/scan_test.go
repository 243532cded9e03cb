package hbase

import (
	"strings"
	"testing"
)

func TestGetPrefixEndIncrementsLastIncrementableByte(t *testing.T) {
	for prefix, expected := range map[string]string{"ab": "ac", "a\xFF\xFF": "b", "\xFE\xFF": "\xFF", "\xFF\xFF": "", "": ""} {
		input := []byte(prefix)
		if actual := GetPrefixEnd(input); string(actual) != expected || string(input) != prefix {
			t.Errorf("GetPrefixEnd(%q) = %q with the input now %q, expected %q", prefix, actual, input, expected)
		}
	}
}

func TestNormalizeStartChangesOnlyExclusiveForwardStart(t *testing.T) {
	buffer := []byte("ab")
	scan := Scan{Start: buffer[:1]}
	scan.NormalizeStart()
	if string(scan.Start) != "a\x00" || !scan.IncludeStart || string(buffer) != "ab" {
		t.Errorf("actual start %q, inclusive %t, buffer %q; expected a\\x00, true, ab", scan.Start, scan.IncludeStart, buffer)
	}
	for name, original := range map[string]Scan{
		"inclusive":      {Start: []byte("a"), IncludeStart: true},
		"reversed":       {Start: []byte("a"), Reversed: true},
		"unbounded":      {},
		"maximum length": {Start: []byte(strings.Repeat("a", MaxRowLength))},
	} {
		scan := original
		scan.NormalizeStart()
		if string(scan.Start) != string(original.Start) || scan.IncludeStart != original.IncludeStart {
			t.Errorf("%s: the start changed to %.8q, inclusive %t", name, scan.Start, scan.IncludeStart)
		}
	}
}

func TestAdvancePastRegionComparesBoundaryWithStop(t *testing.T) {
	first, middle, last := Region{Stop: []byte("c")}, Region{[]byte("c"), []byte("m")}, Region{Start: []byte("m")}
	for name, test := range map[string]struct {
		scan          Scan
		region        Region
		start         string
		hasNextRegion bool
	}{
		"unbounded":                             {Scan{}, middle, "m", true},
		"last region":                           {Scan{Stop: []byte("z")}, last, "", false},
		"stop inside the region":                {Scan{Stop: []byte("d"), IncludeStop: true}, middle, "m", false},
		"stop after the region":                 {Scan{Stop: []byte("n")}, middle, "m", true},
		"exclusive stop at the boundary":        {Scan{Stop: []byte("m")}, middle, "m", false},
		"inclusive stop at the boundary":        {Scan{Stop: []byte("m"), IncludeStop: true}, middle, "m", true},
		"reversed, unbounded":                   {Scan{Reversed: true}, middle, "c", true},
		"reversed, first region":                {Scan{Reversed: true}, first, "", false},
		"reversed, stop before the region":      {Scan{Reversed: true, Stop: []byte("b")}, middle, "c", true},
		"reversed, inclusive stop at its start": {Scan{Reversed: true, Stop: []byte("c"), IncludeStop: true}, middle, "c", false},
	} {
		scan := test.scan
		scan.IncludeStart = scan.Reversed
		hasNextRegion := scan.AdvancePastRegion(test.region)
		if hasNextRegion != test.hasNextRegion || string(scan.Start) != test.start || scan.IncludeStart == scan.Reversed {
			t.Errorf("%s: actual %t, start %q, inclusive %t; expected %t, %q, %t",
				name, hasNextRegion, scan.Start, scan.IncludeStart, test.hasNextRegion, test.start, !scan.Reversed)
		}
	}
}
