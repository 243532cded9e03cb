description: Splits, moves and merges select the same regions on every target.
tables:
  t:
    families: [d]
    rowkey: ${group}/${id}
    cells: {d:v: '${id}'}
data:
  rows: {for: {group: [a, b], id: 0..4}}
steps:
  - split: t
    expect: {error: no region with at least 2 rows}
  - merge: t
    expect: {error: a merge requires at least 2}
  - load: {table: t, from: rows}
  - delete: {table: t, row: c}
  - split: t
    expect: {value: b/0}
  - name: The split has compacted the marker away
    scan: {table: t, raw: true}
    expect: {records: rows}
  - split: {table: t, row: {group: b}}
    expect: {value: b/}
  - move: t
  - merge: t
    expect: {value: b/}
  - describe: t
    expect: {value: {regions: [{start: '', rows: 5}, {start: b/0, rows: 5}]}, match: contains}
  - scan: {table: t, reversed: true}
    expect: {records: rows}
