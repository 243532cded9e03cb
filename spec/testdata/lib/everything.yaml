description: Nearly every key, for the test that invalidates each value in turn. It is only compiled.
vars: {n: 2}
functions:
  f: {args: [x], return: '${x}'}
tables:
  t:
    families: {cf: {versions: 2, ttl: 1d, config: {a: b}}}
    splits: [a, b]
    fields: {salt: '${k % 2}'}
    rowkey: ${salt}${k}
    cells: {cf:v: '${v}'}
    timestamp: ${k}
  u: {families: [cf], splits: {hex: 2}}
data:
  a: [{k: 1, v: x}]
  b: {from: a, for: {j: [1]}, repeat: 2, fields: {r: '${digits(n)}'}, where: k == 1, unique: [r], order: [r desc], limit: 1, select: {k: '${k}', v: '${r}'}}
  c: {scan: {table: u}, group: [row], aggregate: {all: count()}}
  d: {file: d.csv, header: [k], types: {k: int}}
ops:
  o: {args: [x], steps: [{get: {table: t, row: '${x}'}, as: res}], return: '${res.value}'}
steps:
  - load: {table: t, from: b, overwrite: true}
  - put: {table: t, row: {k: 1}, cells: {cf:v: x}, timestamp: 1, ttl: 1s, check: {column: cf:v, equals: x}}
  - put: {table: t, record: {k: 1, v: x}}
  - delete: {table: t, row: r, columns: [cf:v], version: latest, check: {filter: KeyOnlyFilter()}}
  - increment: {table: t, row: r, cells: {cf:n: 1}}
  - get: {table: t, row: [r, {k: 1}], columns: [cf:v], versions: 2, time_range: [0, 9]}
    within: 1s
    expect: {rows: {r: {cf:v: {1: x}}}, match: contains}
  - scan: {table: t, prefix: {salt: '${s}'}, each: {s: 0..1}, merge_after: 1, reversed: true, limit: 1}
    for: {x: a}
    if: x.k > 0
    expect: {records: {from: a, order: [k]}, keys: [r], values: [x], count: 1, that: [result.count > 0]}
  - {call: {op: o, with: {x: r}}, expect: {value: x}}
  - {repeat: 2, workers: 2, steps: [{let: {y: [1]}}, {assert: 'f(y) != nil'}]}
  - {flush: t, expect: {error: x}}
  - export: {from: a, file: out.csv}
  - exec: {command: [program], env: {A: b}, timeout: 1s}
  - workload: {operations: 2, mix: {m: {weight: 1, sleep: 1ms}}}
