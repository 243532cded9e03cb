package analyze_test

import (
	"strings"
	"testing"
)

// Each design has one defect. Its finding, including examples and suggestion, must contain the expected text.
func TestEachDefectProducesOneFinding(t *testing.T) {
	const (
		byUser   = `${user}_${millis(at)}`
		reversed = `${user}_${MaxInt64 - millis(at)}`
	)
	for name, c := range map[string]struct {
		design
		expected string
	}{
		"a key that keeps only the day": {design{rowkey: `${user}_${formatTime(at, "yyyyMMdd")}`, from: "events"}, "collision: duplicate row keys"},
		"one qualifier twice":           {design{from: "[{key: k, q: a}, {key: k, q: b}, {key: k, q: a}]", table: "cells: {'f:${q}': x}"}, `record 3: {key: "k", q: "a"}`},
		"two posts in one instant": {design{
			rowkey: `${user}_${at}`, table: "cells: {f:v: '${text}'}",
			steps: []string{"{for: {text: [a, b]}, put: {table: t, record: {user: u, at: 1551398401000, text: '${text}'}}}"},
		}, "overwrite 1 record\n"},
		"a burst of posts in one instant": {design{
			rowkey: `${user}_${at}`, table: "cells: {f:v: '${n}'}",
			steps: []string{"{repeat: 30, put: {table: t, record: {user: u, at: 1551398401000, n: '${i}'}}}"},
		}, "overwrite 29 records"},

		"leading time":                    {design{rowkey: `${when}_${user}`, from: "stream"}, "hot-spot: the key starts with a time (when)"},
		"leading time in a shuffled load": {design{rowkey: `${i64(millis(at))}${user}`, from: "events"}, "murmur3(user)"},
		"leading reversed time":           {design{rowkey: `${MaxInt64 - millis(at)}_${user}`, from: "events"}, "starts with a time (at)"},
		"leading epoch seconds":           {design{rowkey: `${i32(ts)}${i32(sensor)}`, from: "ticks"}, "starts with a time (ts)"},
		"leading half-year":               {design{rowkey: `log/${div(seconds(at), 15768000) + 100}/${md5(user + string(at))}`, from: "events"}, "starts with a time (at)"},
		"constant field before a time":    {design{rowkey: `${app}_${when}`, from: "{from: stream, fields: {app: shop}}"}, "${app} is the same in every record"},
		"salt computed from the month":    {design{rowkey: `${floorMod(murmur3(formatTime(at, "yyyyMM")), 8)}${millis(at)}`, from: "events"}, "close in time (at)"},
		"a date computed by the dataset":  {design{rowkey: `${day}_${user}_${i8(i)}`, from: `{from: events, fields: {day: '${formatTime(at, "yyyyMMdd")}'}}`}, "starts with a time (day)"},
		"a padded counter":                {design{rowkey: `order${padLeft(id, 8, "0")}`, from: "orders"}, "hot-spot: the key starts with the counter"},
		"a binary counter":                {design{rowkey: `${i64(id)}`, from: "orders"}, "starts with the counter ${i64(id)}"},
		"a counter that decreases":        {design{rowkey: `${MaxInt64 - id}`, from: "orders"}, "starts with the counter"},
		"a counter inside a field":        {design{from: `{repeat: 600, fields: {key: 'inv-${padLeft(i, 6, "0")}'}}`}, "starts with the counter ${key}"},
		"a counter in hex":                {design{rowkey: `${hex(i32(id))}`, from: "orders"}, "starts with the counter"},
		"a date with slashes":             {design{rowkey: `${day}_${user}${i8(i)}`, from: `{from: events, fields: {day: '${formatTime(at, "yyyy/MM/dd")}'}}`}, "starts with a time (day)"},
		"an ID that contains a time":      {design{from: "{from: stream, fields: {key: '${hex(i64(when))}${letters(9)}'}}"}, "close in time (when)"},
		"a log level that rarely varies":  {design{rowkey: `${id % 20 == 0 ? "WARN" : "INFO"}_${when}`, from: "stream"}, "close in time (when)"},
		"a time that counts from 0":       {design{rowkey: `${i32(minute)}${i32(sensor)}`, from: "{for: {minute: 0..29, sensor: 1..40}}"}, "starts with the counter"},
		"a counter in a workload's puts": {design{steps: []string{
			`{workload: {operations: 600, workers: 4, mix: {add: {put: {table: t, row: 'r${padLeft(seq, 6, "0")}', cells: {f:v: x}}}}}}`,
		}}, "starts with the counter"},
		"one row for most records": {design{rowkey: `${id % 4 == 0 ? user : "guest"}`, from: "stream", table: "cells: {'f:${i32(id)}': x}"}, "one row receives 75% of the writes"},

		"unpadded decimals":                {design{rowkey: `${user}_${i}`, from: "events"}, `${padLeft(i, 5, "0")}`},
		"unpadded before a separator":      {design{rowkey: `${user}_${millis(at)}`, from: "numbered"}, "order: ${user} does not sort"},
		"unpadded in a small table":        {design{rowkey: `${n}`, from: "[{n: 9}, {n: 10}]"}, "10  n = 10\n  9  n = 9"},
		"unpadded numbers as text":         {design{rowkey: `${n}`, from: "[{n: '9'}, {n: '10'}]"}, "not padded"},
		"padded too narrowly":              {design{rowkey: `${user}_${padLeft(i * 5, 2, "0")}`, from: "events"}, `${padLeft(i * 5, 6, "0")}`},
		"a subtraction that loses a digit": {design{rowkey: `${user}_${120 - i}`, from: "events"}, "not padded"},
		"negative in binary":               {design{rowkey: `${user}${i32(amount)}${i8(i)}`, from: "events"}, "${flipSign(i32(amount))}"},
		"negative in a small table":        {design{rowkey: `${i64(n)}`, from: "[{n: -1}, {n: 1}]"}, "some values are negative"},
		"negative in decimal":              {design{rowkey: `${user}_${padLeft(amount, 6, "0")}_${i8(i)}`, from: "events"}, "some values are negative"},
		"negative floats":                  {design{rowkey: `${flipSign(f64(x))}`, from: "[{x: -2.5}, {x: -1.5}, {x: 0.5}, {x: 3.5}]"}, "sorts any float"},
		"floats as text":                   {design{rowkey: `${x}`, from: "[{x: 2.5}, {x: 10.5}]"}, "a float encoded as text"},
		"negative in a table field":        {design{rowkey: `${user}${code}${i8(i)}`, from: "events", table: "fields: {code: '${i16(amount)}'}"}, "${flipSign(i16(amount))}"},
		"the day before the month":         {design{rowkey: `${user}_${formatTime(at, "dd.MM.yyyy HH:mm:ss")}`, from: "events"}, "order: "},
		"one negative value outside the sample": {design{
			rowkey: `${i8(i % 7)}${i32(n)}`, from: "{repeat: 40000, fields: {n: '${i == 31234 ? -1 : i}'}}", table: `splits: ['\x03']`,
		}, "n = -1"},

		"a separator in a field":           {design{rowkey: `${a}:${b}`, from: "[{a: x, b: y}, {a: 'p:q', b: y}]"}, "cannot be parsed back"},
		"a zero byte in a field":           {design{rowkey: `${a}\x00${b}`, from: `[{a: x, b: y}, {a: x\x00z, b: y}]`}, "never contains, or"},
		"one separator outside the sample": {design{rowkey: `${a}_x`, from: `{repeat: 40000, fields: {a: '${i == 31234 ? "a_b" : letters(9)}'}}`}, "a_b_x"},
		"fields without a separator":       {design{rowkey: `${a}${b}`, from: "[{a: user1, b: 23}, {a: user12, b: 99}]"}, "prefix: no separator follows ${a}"},
		"a prefix without its separator": {design{
			rowkey: `${a}_${b}`, from: "[{a: u1, b: x}, {a: u10, b: x}]", steps: []string{"{scan: {table: t, prefix: u1}}"},
		}, "u1_x  intended match\n  u10_x  unintended match"},
		"a domain that is a prefix of another": {design{
			rowkey: `${reverseURL(url)}`, from: "[{url: a.com}, {url: www.a.com}, {url: ab.com}]", steps: []string{"{scan: {table: t, prefix: com.a}}"},
		}, "com.ab  unintended match"},

		"hex splits under decimal keys":      {design{rowkey: `${reverseText(phone)}`, from: "phones", table: "splits: {hex: 16}"}, "split points a0000000, b0000000, c0000000 and 3 more"},
		"uniform splits under text":          {design{rowkey: byUser, from: "events", table: "splits: {uniform: 8}"}, "splits: 7 of the 8 regions are empty"},
		"splits that ignore a common prefix": {design{rowkey: `${phone}`, from: "phones", table: "splits: [2, 4, 6]"}, "splits: [158"},
		"more regions than salts":            {design{rowkey: `${id % 4}${i32(id)}`, from: "orders", table: "splits: [1, 2, 3, 4, 5]"}, "splits: [1, 2, 3]"},
		"a tenant that does not exist": {design{
			rowkey: `${zone}_${phone}`, from: "{from: phones, for: {zone: [eu, us]}}", table: "splits: [us, za]",
		}, "the split point za"},
		"one region with most rows": {design{rowkey: `${user}`, from: "stream", table: "splits: [b, c, d]"}, "one of the 4 regions contains"},

		"a salt without splits":           {design{rowkey: `${uint(floorMod(murmur3(user), 4), 1)}${user}${millis(at)}`, from: "events"}, `splits: [\x01, \x02, \x03]`},
		"a hash prefix without splits":    {design{rowkey: `${hex(md5(id))[:4]}_${id}`, from: "orders"}, "splits: the key starts with the salt"},
		"a salt field without splits":     {design{rowkey: `v1/${s}/${when}`, from: "stream", table: "fields: {s: '${crc32(user) % 8}'}"}, "the table has one region"},
		"a dataset's salt without splits": {design{rowkey: `${shard}_${when}`, from: "{from: stream, fields: {shard: '${randInt(0, 7)}'}}"}, "the table has one region"},

		"a negative salt as text":   {design{rowkey: `${murmur3(user) % 8}_${user}`, from: "stream", table: "splits: [4]"}, "salt: the salt ${murmur3(user) % 8} is negative"},
		"a negative salt as a byte": {design{rowkey: `${i8(murmur3(user) % 16)}${user}`, from: "stream", table: `splits: ['\x08']`}, "floorMod(hash, 16)"},
		"a negative padded salt":    {design{rowkey: `${padLeft(s, 3, "0")}${user}`, from: "stream", table: "fields: {s: '${murmur3(user) % 10}'}, splits: ['005']"}, "salt -9"},
		"a dataset's negative salt": {design{rowkey: `${i16(salt)}${user}`, from: "{from: stream, fields: {salt: '${murmur3(user) % 4}'}}", table: `splits: ['\x00\x02']`}, "buckets 0 to 3"},

		"unpadded qualifiers":         {design{rowkey: `${user}`, from: "events", table: "cells: {'f:${i}': x}"}, `${padLeft(i, 5, "0")}`},
		"unpadded after a word":       {design{rowkey: `${user}`, from: "events", table: "cells: {'f:item${i}_qty': x}"}, "order: the qualifiers of family f"},
		"unpadded by a format":        {design{rowkey: `${user}`, from: "events", table: `cells: {'f:${format("v%d", i)}': x}`}, "order: the qualifiers of family f"},
		"unpadded qualifiers in puts": {design{steps: []string{"{repeat: 30, put: {table: t, row: r, cells: {'f:c${i}': x}}}"}}, "column f:c19\n  r  column f:c2, but"},

		"a column for each time":          {design{rowkey: `${user[:1] < "m" ? "a" : "b"}`, from: "stream", table: "cells: {'f:${i64(when)}': x}"}, "wide-row: new records add columns"},
		"a column for each reversed time": {design{rowkey: `${zone}`, from: "{from: stream, for: {zone: [eu, us]}}", table: "cells: {'f:e${MaxInt64 - when}': x}"}, "one has 1,200 cells"},
		"a column for each time offset":   {design{rowkey: `${zone}`, from: "{from: stream, for: {zone: [eu, us]}}", table: "cells: {'f:${i32(when - 1700000000000)}': x}"}, "wide-row: "},
		"a column for each event ID":      {design{rowkey: `${zone}`, from: "{from: stream, for: {zone: [eu, us]}, fields: {uid: '${hex(randBytes(8))}'}}", table: "cells: {'f:${uid}': x}"}, "wide-row: "},
		"a column for each put":           {design{steps: []string{"{for: {e: stream}, put: {table: t, row: log, cells: {'f:${e.when}': x}}}"}}, "wide-row: "},
		"a very wide row":                 {design{rowkey: `${k}`, from: "{repeat: 10000, fields: {k: a}}", table: "families: {f: {ttl: 1d}}, cells: {'f:${i32(i)}': x}"}, "wide-row: one row has 10,000 cells"},

		"a row template with a leading time":      {design{steps: []string{"{for: {e: events}, put: {table: t, row: '${i64(millis(e.at))}${e.user}', cells: {f:v: x}}}"}}, "starts with a time (e.at)"},
		"a row template with a computed time":     {design{steps: []string{"{repeat: 150, put: {table: t, row: '${1700000000000 + randInt(0, 99999999)}_x', cells: {f:v: x}}}"}}, "starts with a time"},
		"a row template with an unpadded number":  {design{steps: []string{"{repeat: 12, put: {table: t, row: 'user${i}', cells: {f:v: x}}}"}}, `${padLeft(i, 5, "0")}`},
		"a row template with a negative number":   {design{steps: []string{"{for: {n: [-1, 1]}, increment: {table: t, row: 'k${i32(n)}', cells: {f:v: 1}}}", "{scan: {table: t, start: k}}"}}, "${flipSign(i32(n))}"},
		"a row template with an unsafe separator": {design{steps: []string{"{for: {u: [a, a_b]}, put: {table: t, row: '${u}_x', cells: {f:v: x}}}"}}, "separator: ${u} can contain"},
		"a row template with a random salt":       {design{steps: []string{"{for: {e: stream}, put: {table: t, row: '${randInt(0, 15)}_${e.when}', cells: {f:v: x}}}"}}, "the table has one region"},
		"a row template that loses events":        {design{steps: []string{"{for: {at: [1551398401000], n: [a, b]}, put: {table: t, row: 'u_${at}', cells: {f:v: '${n}'}}}"}}, "overwrite 1 record"},
		"a row of fields":                         {design{rowkey: `${n}_x`, steps: []string{"{repeat: 12, put: {table: t, row: {n: '${i}'}, cells: {f:v: x}}}"}}, "order: ${n} does not sort"},
		"literal rows with unpadded numbers":      {design{steps: []string{"{put: {table: t, row: row9, cells: {f:v: x}}}", "{put: {table: t, row: row10, cells: {f:v: x}}}"}}, "row10  10\n  row9  9, but"},
		"opaque rows with a leading date":         {design{steps: []string{`{for: {e: events}, put: {table: t, row: '${"log/" + formatTime(e.at, "yyyy-MM-dd") + e.user}', cells: {f:v: x}}}`}}, "hot-spot: the key starts with a time,"},

		"PrefixFilter without a start row": {design{
			rowkey: byUser, from: "events", steps: []string{`{for: {u: users}, scan: {table: t, filter: "PrefixFilter('${u.user}')"}}`},
		}, "scan: PrefixFilter does not set the scan range"},
		"PrefixFilter in a reversed scan": {design{
			from: "[{key: a1}, {key: b1}, {key: c1}]", steps: []string{`{scan: {table: t, reversed: true, filter: "KeyOnlyFilter() AND PrefixFilter('a')"}}`},
		}, "c1  examined, not returned"},
		"a value filter instead of a key range": {design{
			rowkey: byUser, from: "events", table: "cells: {f:v: '${kind}'}", steps: []string{`{scan: {table: t, filter: "ValueFilter(=, 'binary:7')"}}`},
		}, "the row key does not narrow this scan, which examines 1,200 rows"},
		"a month, newest first": {design{
			rowkey: reversed, from: "events",
			steps: []string{"{for: {u: users}, scan: {table: t, start: {user: '${u.user}', at: 2019-04-01}, stop: {user: '${u.user}', at: 2019-03-01}}}"},
		}, "includes 2019-04-01T00:00:00 and excludes 2019-03-01T00:00:00"},
		"a month, in a reversed scan": {design{
			rowkey: byUser, from: "events",
			steps: []string{"{for: {u: users}, scan: {table: t, reversed: true, start: {user: '${u.user}', at: 2019-04-01}, stop: {user: '${u.user}', at: 2019-03-01}}}"},
		}, "bounds: "},
		"a 12-hour clock in the key": {design{rowkey: `${user}_${formatTime(at, "yyyyMMddhhmmss")}`, from: "events"}, "clock: "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			findings := c.analyzeTable(t).Findings
			if len(findings) != 1 || !strings.Contains(formatFindings(findings), c.expected) {
				t.Fatalf("expected one finding with %q, actual:\n%s", c.expected, formatFindings(findings))
			}
			if f := findings[0]; f.Examples[0].Key == "" || f.Examples[1].Key == "" || f.Suggestion == "" || f.Position.Line == 0 {
				t.Errorf("the finding is missing an example, suggestion or position: %+v", f)
			}
		})
	}
}
