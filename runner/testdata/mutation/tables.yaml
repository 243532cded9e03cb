name: n
tags: [a]
seed: 2
timezone: UTC
vars: {n: 2}
functions: {pad: {args: [x], return: '${x}_'}}
tables:
  t:
    families: {f: {versions: '${n}', ttl: 1d, in_memory: true, config: {a: b}}}
    splits: [{k: m}]
    fields: {salt: '${len(k)}'}
    rowkey: ${salt}${pad(k)}
    cells: {f:v: '${k}', 'f:${k}': 1}
    timestamp: ${millis("2999-01-01")}
    exact_name: false
  u: {families: [f], splits: {hex: 2}, existing: false}
steps:
  - put: {table: t, record: {k: a}}
  - load: {table: t, from: [{k: b}], bulk: true, overwrite: true}
  - get: {table: t, row: [{k: a}]}
    expect: {keys: [{k: a}], records: [{k: a}], that: 'rowkey("t", {k: "a"}) != ""'}
