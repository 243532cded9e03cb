package analyze_test

import "testing"

func TestValidDesignsProduceNoFindings(t *testing.T) {
	const byUser = `${user}_${millis(at)}`
	for name, d := range map[string]design{
		"a load grouped by user":                  {rowkey: byUser, from: "events"},
		"users in ascending order":                {rowkey: `${padLeft(user, 6, "0")}_${millis(at)}`, from: "numbered"},
		"numbered users with numbered rows":       {rowkey: `${i32(user)}${i16(i)}`, from: "{for: {user: 1..40}, repeat: 30}"},
		"a time inherited from the parent record": {rowkey: `${user}_${padLeft(i, 2, "0")}`, from: "events"},
		"a reversed time":                         {rowkey: `${user}${i64(MaxInt64 - millis(at))}`, from: "events"},
		"an inverted time":                        {rowkey: `${user}${invert(i64(millis(at)))}`, from: "events"},
		"a formatted time":                        {rowkey: `${user}-${formatTime(at, "yyyy-MM-dd HH:mm:ss")}-x`, from: "events"},
		"sensors that report concurrently":        {rowkey: `${i32(sensor)}${i32(ts)}`, from: "ticks"},
		"a salted time":                           {rowkey: `${uint(floorMod(murmur3(user), 8), 1)}${i64(when)}`, from: "stream", table: `splits: ['\x02', '\x04', '\x06']`},
		"an unpadded salt before a separator":     {rowkey: `${id % 16}_${padLeft(id, 8, "0")}`, from: "orders", table: "splits: [2, 6]"},
		"a salt computed by the dataset":          {rowkey: `${bucket}_${when}`, from: "{from: stream, fields: {bucket: '${id % 16}'}}", table: "splits: [2, 6]"},
		"a time with its digits reversed":         {rowkey: `${reverseText(when + id * 7)}`, from: "stream"},
		"an index by date of birth":               {rowkey: `${born}_${user}`, from: `{from: stream, fields: {born: '${randTime("1950-01-01", "2005-01-01", "24h")}'}}`},
		"round-robin devices":                     {rowkey: `${i32(device)}${when}`, from: "{from: stream, fields: {device: '${id % 400}'}}"},
		"round-robin devices, without a time":     {rowkey: `${i32(device)}${i32(id)}`, from: "{from: orders, fields: {device: '${id % 400}'}}"},
		"a time that increases across users":      {rowkey: `${i32(owner)}${when}`, from: "{from: stream, fields: {owner: '${div(id, 30)}'}}"},
		"a few edges for each numbered node":      {rowkey: `${i64(user)}${i8(i)}`, from: "{for: {user: 1..400}, repeat: 3}"},
		"one step for one busy user":              {rowkey: byUser, from: "events", steps: []string{"{load: {table: t, from: {from: stream, fields: {user: busy, at: '${fromMillis(when)}'}}}}"}},
		"a hashed counter":                        {rowkey: `${md5(id)}`, from: "orders", table: "splits: {uniform: 8}"},
		"a hash in decimal":                       {rowkey: `user${abs(fnv64(i64(id)))}`, from: "orders"},
		"a counter after its own hash":            {rowkey: `${slice(hex(md5(id)), 0, 4)}_${id}`, from: "orders", table: "splits: {hex: 16}"},
		"a reversed counter":                      {rowkey: `${reverseText(padLeft(id, 8, "0"))}`, from: "orders"},
		"an unpadded tie-breaker":                 {rowkey: `${user}_${millis(at)}_${i}`, from: "events"},
		"a small table of numbered rows":          {rowkey: `${padLeft(i, 3, "0")}`, from: "{repeat: 100}"},
		"a sorted file of random numbers":         {rowkey: `${phone}`, from: "{from: phones, order: [phone]}"},
		"sorted words":                            {rowkey: `${user}`, from: "{from: stream, order: [user]}"},
		"a bulk load of numbered rows":            {rowkey: `${i64(id)}`, steps: []string{"{load: {table: t, from: orders, bulk: true}}"}},
		"flipped signs":                           {rowkey: `${user}${flipSign(i32(amount))}${i8(i)}`, from: "events"},
		"flipped signs, descending":               {rowkey: `${user}${invert(flipSign(i32(amount)))}${i8(i)}`, from: "events"},
		"sortable float encoding":                 {rowkey: `${user}${amount < 0 ? invert(f64(amount)) : flipSign(f64(amount))}${i8(i)}`, from: "events"},
		"an offset that makes numbers positive":   {rowkey: `${user}_${padLeft(amount + 500, 4, "0")}_${i8(i)}`, from: "events"},
		"a lookup":                                {rowkey: `${user}_${["mo", "tu", "we"][kind % 3]}_${millis(at)}`, from: "events"},
		"a separator within fixed-width binary":   {rowkey: `${md5(user)}\x00${i64(millis(at))}\x00${i8(i)}`, from: "events"},
		"a separator in the last field":           {rowkey: `${a}_${b}`, from: "[{a: x, b: y}, {a: xx, b: y_z}]"},
		"a length before a field":                 {rowkey: `${i8(len(a))}${a}${b}`, from: "[{a: ab, b: c}, {a: abc, b: d}]"},
		"a path with a leading slash":             {rowkey: `${host}${path}`, from: "[{host: com.a, path: /x}, {host: com.ab, path: /y}]"},
		"random bytes under uniform splits":       {rowkey: `${md5(phone)}`, from: "phones", table: "splits: {uniform: 32}"},
		"too few users to reach every region":     {rowkey: `${hex(md5(user))}${millis(at)}`, from: "events", table: "splits: {hex: 32}"},
		"a first split at the lowest key":         {rowkey: `${reverseText(phone)}`, from: "phones", table: "splits: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"},
		"few rows in a split table":               {from: "[{key: a}, {key: b}]", table: "splits: {hex: 8}"},
		"records that fill different columns":     {from: "[{key: k, a: 1}, {key: k, b: 2}]", table: "cells: {f:a: '${a}', f:b: '${b}'}"},
		"records that are columns of one row":     {rowkey: `${user}`, from: "events", table: "cells: {'f:${millis(at)}': x}"},
		"records that are versions of one cell":   {rowkey: `${user}`, from: "events", table: "timestamp: '${at}'"},
		"a load with overwrite":                   {rowkey: `${user}`, steps: []string{"{load: {table: t, from: events, overwrite: true}}"}},
		"a load that is repeated":                 {rowkey: byUser, steps: []string{"{repeat: 2, load: {table: t, from: events}}"}},
		"puts that update a profile":              {rowkey: `${user}`, table: "cells: {f:seen: '${at}'}", steps: []string{"{for: {e: events}, put: {table: t, record: '${e}'}}"}},
		"puts that keep a month's last value": {
			rowkey: `${user}_${formatTime(at, "yyyyMM")}`, table: "cells: {f:last: '${amount}'}", steps: []string{"{for: {e: events}, put: {table: t, record: '${e}'}}"},
		},
		"puts that correct loaded events": {
			rowkey: byUser, table: "cells: {f:v: '${amount}'}", from: "events",
			steps: []string{"{repeat: 2, put: {table: t, record: {user: '${events[0].user}', at: '${events[0].at}', amount: '${i}'}}}"},
		},
		"a filter within one user's rows": {
			rowkey: `${user}_${padLeft(i, 3, "0")}`, from: "{for: {user: [a, b]}, repeat: 500}", table: "cells: {f:v: '${i}'}",
			steps: []string{`{scan: {table: t, prefix: {user: a}, filter: "ValueFilter(=, 'binary:7')"}}`},
		},
		"a full scan":                          {rowkey: byUser, from: "events", steps: []string{"{scan: {table: t}}"}},
		"PrefixFilter with a start row":        {rowkey: byUser, from: "events", steps: []string{`{for: {u: users}, scan: {table: t, start: '${u.user}', filter: "PrefixFilter('${u.user}')"}}`}},
		"a prefix that includes its separator": {rowkey: `${a}_${b}`, from: "[{a: u1, b: x}, {a: u10, b: x}]", steps: []string{"{scan: {table: t, prefix: {a: u1}}}"}},
		"an autocomplete search":               {from: "[{key: new}, {key: new york}, {key: newark}]", steps: []string{"{scan: {table: t, prefix: new}}"}},
		"a month, oldest first": {
			rowkey: byUser, from: "events",
			steps: []string{"{for: {u: users}, scan: {table: t, start: {user: '${u.user}', at: 2019-03-01}, stop: {user: '${u.user}', at: 2019-04-01}}}"},
		},
		"an unsigned salt above 127":             {rowkey: `${uint(abs(javaHash(user)) % 200, 1)}${user}`, from: "stream", table: `splits: ['\x64']`},
		"a signed byte of a hash":                {rowkey: `${md5(user)[:1]}${user}`, from: "stream", table: "splits: {uniform: 4}"},
		"a whole negative hash":                  {rowkey: `${i32(javaHash(user))}${i64(millis(at))}`, from: "events"},
		"a hashed entity without splits":         {rowkey: `${hex(md5(user))[:8]}${millis(at)}`, from: "events"},
		"a hash that is the whole key":           {rowkey: `${hex(md5(id))}`, from: "orders"},
		"a salt in an existing table":            {rowkey: `${id % 8}${i32(id)}`, from: "orders", table: "existing: true"},
		"padded qualifiers":                      {rowkey: `${user}`, from: "events", table: `cells: {'f:${padLeft(i, 3, "0")}': x}`},
		"binary qualifiers":                      {rowkey: `${user}`, from: "events", table: "cells: {'f:${i32(i * 300)}': x}"},
		"hexadecimal qualifiers":                 {rowkey: `${user}`, from: "{from: events, fields: {id: '${hex(randBytes(2))}'}, unique: [id]}", table: "cells: {'f:${id}': x}"},
		"qualifiers that are names":              {rowkey: `${user}`, from: "{from: events, fields: {friend: 'user${i}'}}", table: "cells: {'f:${friend}': x}"},
		"qualifiers that are hashes":             {rowkey: `${user}`, from: "events", table: "cells: {'f:${crc32(string(at)) % 1000000}': x}"},
		"a tie-breaker in qualifiers":            {rowkey: `${user}`, from: "events", table: `cells: {'f:${formatTime(at, "yyyyMMdd")}_${i}': x}`},
		"fixed numbered columns":                 {rowkey: `${user}`, from: "users", table: "cells: {f:1: x, f:2: x, f:10: x}"},
		"wide rows with a period in the key":     {rowkey: `${i8(id % 3)}${i32(div(when, 3600000))}`, from: "stream", table: `splits: ['\x01'], cells: {'f:${i64(when)}': x}`},
		"wide rows with a ttl":                   {rowkey: `${zone}`, from: "{from: stream, for: {zone: [eu, us]}}", table: "families: {f: {ttl: 1d}}, cells: {'f:${when}': x}"},
		"many attributes of each entity":         {rowkey: `${user}`, from: "{from: users, repeat: 200}", table: "cells: {'f:${i16(i)}': x}"},
		"a column for each minute of the day":    {rowkey: `${zone}`, from: `{for: {zone: [eu, us], m: 0..299}, fields: {at: '${fromMillis(1700000000000 + 60000 * m)}'}}`, table: `cells: {'f:${formatTime(at, "HHmm")}': x}`},
		"puts with a sound row template":         {steps: []string{"{for: {e: events}, put: {table: t, row: '${e.user}_${millis(e.at)}', cells: {f:v: x}}}"}},
		"puts with a sound opaque row":           {steps: []string{`{for: {e: events}, put: {table: t, row: '${e.user + "_" + string(millis(e.at))}', cells: {f:v: x}}}`}},
		"puts with random hexadecimal rows":      {steps: []string{"{repeat: 500, put: {table: t, row: '${hex(randBytes(2))}', cells: {f:v: x}}}"}},
		"puts with phone numbers":                {steps: []string{"{for: {p: phones}, put: {table: t, row: '${p.phone}', cells: {f:v: x}}}"}},
		"increments of an hourly counter":        {steps: []string{`{for: {e: events}, increment: {table: t, row: '${e.user}_${formatTime(e.at, "yyyyMM")}', cells: {f:n: 1}}}`}},
		"numbered counters without a range scan": {steps: []string{"{repeat: 12, increment: {table: t, row: 'page${i}', cells: {f:n: 1}}}"}},
		"a 12-hour clock with am and pm":         {rowkey: byUser, from: "events", table: `cells: {f:v: '${formatTime(at, "hh:mm a")}'}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			table := d.analyzeTable(t)
			if table.WriteCount == 0 || len(table.Findings) > 0 {
				t.Errorf("expected writes and no findings, actual %d writes and:\n%s", table.WriteCount, formatFindings(table.Findings))
			}
		})
	}
}
