description: The each option runs one scan per salt, and merges the scans before the limit.
tables:
  t:
    families: [f]
    splits: [\x01, \x03]
    fields: {salt: '${floorMod(murmur3(string(n)), 4)}'}
    rowkey: ${uint(salt, 1)}${i32(n)}
    cells: {f:n: '${n}'}
data:
  numbers: {repeat: 60, fields: {n: '${i}'}}
steps:
  - load: {table: t, from: numbers}
  - name: A get computes the salt
    get: {table: t, row: [{n: 7}, {n: 3}]}
    expect: {values: [7, 3]}
  - name: A range over all salts
    scan: {table: t, each: {salt: 0..3}, merge_after: 1, start: {salt: '${salt}', n: 10}, stop: {salt: '${salt}', n: 15}}
    expect:
      values: [10, 11, 12, 13, 14]
      records: {from: numbers, where: n >= 10 && n < 15}
      that: result.scanned == 5
  - name: The limit applies to the merged rows
    scan: {table: t, each: {salt: 0..3}, merge_after: 1, prefix: {salt: '${salt}'}, reversed: true, limit: 3}
    expect:
      values: [59, 58, 57]
      records: {from: numbers, order: [n desc]}
  - name: Without merge_after the complete keys are merged
    scan: {table: t, each: {salt: [3, 1, 0, 2]}, prefix: {salt: '${salt}'}}
    expect: {records: numbers}
  - name: Tied rows are in the order of each
    steps:
      - for: {key: [x1, y1, x2]}
        put: {table: t, row: '${key}', cells: {f:n: 0}}
      - scan: {table: t, each: {first: [y, z, x]}, merge_after: 1, prefix: '${first}'}
        expect: {keys: [y1, x1, x2]}
  - name: A dataset can scan with each
    for: {r: {scan: {table: t, each: {salt: 0..3}, merge_after: 1, prefix: {salt: '${salt}'}}, limit: 1}}
    assert: r.cells["f:n"] == "0"
