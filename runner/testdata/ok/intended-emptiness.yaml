description: Valid scenarios that resemble checks which cannot fail.
vars: {verbose: false}
tables:
  t: {families: [f], rowkey: '${k}', cells: {f:v: '${v}', f:note: '${note}'}}
  copy: {families: [f], rowkey: '${row}', cells: {f:renamed: '${int(cells["f:v"]) * 2}'}}
  keys_only: {families: [f], rowkey: '${row}', cells: {f:seen: 1}}
data:
  sample: {from: [{k: a, v: 1, note: x}, {k: b, v: 2}, {k: c, v: 3}, {k: d, v: 4}], limit: 3}
ops:
  read:
    args: [key_prefix, expected_keys, audit]
    steps:
      - {scan: {table: t, prefix: '${key_prefix}'}, expect: {keys: expected_keys}}
      - {if: audit, assert: key_prefix == "never"}
steps:
  - load: {table: t, from: sample}
  - name: The limit of a loaded dataset does not replace the read's
    scan: {table: t, limit: 2}
    expect: {records: sample}
  - name: Some iterations may be empty
    for: {key: [a, z]}
    get: {table: t, row: '${key}', columns: [f:note]}
    expect: {records: {from: sample, where: k == key}, that: 'all(result.values, # == "x")'}
  - name: A literal empty result is intended
    steps:
      - {get: {table: t, row: z}, expect: {rows: {}}}
      - {get: {table: t, row: z}, expect: {keys: []}}
      - {get: {table: t, row: z}, expect: {value: '${nil}'}}
      - {get: {table: t, row: z}, expect: {count: 0, records: {from: sample, where: k == "z"}}}
  - name: Literal arguments are intended, and are switches
    for: {key: [y, z]}
    call: {op: read, with: {key_prefix: '${key}', expected_keys: [], audit: '${verbose}'}}
  - name: A false switch disables a data-dependent check
    for: {r: sample}
    if: verbose && r.v > 0
    assert: r.v < 0
  - name: An if without a check may never be true
    for: {r: sample}
    if: r.v > 9
    delete: {table: t, row: '${r.k}'}
  - name: A column that a step writes may be selected
    steps:
      - increment: {table: t, row: a, cells: {f:visits: 1}}
      - get: {table: t, row: a, columns: [f:v, f:visits]}
        expect: {match: contains, records: {from: sample, where: k == "a"}}
  - name: Colliding records are accepted with overwrite, or outside the selected columns
    steps:
      - get: {table: t, row: b}
        expect: {overwrite: true, records: [{k: b, v: 0, note: '${nil}'}, {k: b, v: 2}]}
      - get: {table: t, row: a, columns: [f:note]}
        expect: {records: [{k: a, v: 0}, {k: a, v: 1, note: x}]}
  - name: The scan of a dataset selects what a derived table must preserve
    steps:
      - load: {table: copy, from: {scan: {table: t}}}
      - load: {table: keys_only, from: {scan: {table: t}}}
      - {scan: {table: copy}, expect: {records: {scan: {table: t, columns: [f:v]}}}}
      - {scan: {table: copy, start: b}, expect: {records: {scan: {table: t}, where: row >= "b"}}}
      - {scan: {table: keys_only}, expect: {records: {scan: {table: t, filter: KeyOnlyFilter()}}}}
