tables: {t: {families: [f], rowkey: '${k}', cells: {f:v: 1}}}
steps:
  - put: {table: t, row: a, cells: {f:v: 1}, timestamp: 5}
  - scan: {table: t, each: {s: [a, b]}, merge_after: 1, prefix: {k: '${s}'}, start: z, stop: a, include_stop: true, reversed: true, limit: 2}
    within: 1s
    expect: {match: contains, rows: {a: {f:v: {5: 1}}}, values: [1], records: {fields: {k: a}, order: [k]}}
  - get: {table: t, row: {scan: {table: t}, select: '${row}'}, columns: [f], versions: 2, time_range: [0, 9], filter: "PrefixFilter('a')"}
    expect: {value: 1, that: [result.count == 1]}
