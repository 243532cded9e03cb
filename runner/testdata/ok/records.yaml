description: Records become rows, to which the read's columns, time range, versions and limit apply.
tables:
  t:
    families: {f: {versions: 3}, g: {}}
    rowkey: ${k}
    timestamp: ${at}
    cells: {f:v: '${v}', 'f:': '${empty}', 'g:${at}': '${note}'}
data:
  history:
    - {k: a, at: 10, v: a10, rank: 2}
    - {k: b, at: 10, v: b10, rank: 1, note: first}
    - {k: a, at: 30, v: a30, rank: 0, empty: ''}
    - {k: a, at: 20, v: a20, rank: 0}
    - {k: c, at: 20, note: only, rank: 1}
    - {k: nothing, at: 10, rank: 0}
steps:
  - load: {table: t, from: history}
    expect: {count: 6}
  - name: Records with one key form one row, and nil writes no cell
    scan: {table: t, versions: 9}
    expect:
      records: history
      rows:
        a: {'f:': {30: ''}, f:v: {30: a30, 20: a20, 10: a10}}
        b: {f:v: b10, g:10: first}
        c: {g:20: only}
  - name: All combinations of read options
    for:
      columns: [[f], [g], [f:v], ['f:'], [f:v, f, g:20], [g:1, g:2, g:3, g:4, g:5, g:6, g:7, f:v, g]]
      range: [[0, 99], [10, 20], [11, 31]]
      versions: [1, 2]
    steps:
      - scan: {table: t, columns: '${columns}', time_range: '${range}', versions: '${versions}', reversed: '${versions == 2}', limit: 2}
        expect: {records: history}
      - get: {table: t, row: [c, nothing, a, b, a], columns: '${columns}', time_range: '${range}', versions: '${versions}'}
        expect: {records: history}
  - name: A row sorts by its first record, and ties may be in any order
    for: {requested: [[a, b, c], [a, c, b]]}
    get: {table: t, row: '${requested}'}
    expect: {records: {from: history, order: [rank]}}
  - name: Any tied row may be the last within the limit
    for: {reversed: [true, false]}
    scan: {table: t, start: '${reversed ? "c" : "b"}', reversed: '${reversed}', limit: 1}
    expect: {records: {from: history, where: k != "a", order: [rank]}}
  - name: Unordered ignores the order
    scan: {table: t}
    expect: {match: unordered, records: {from: history, order: [k desc]}, keys: [c, a, b]}
  - name: Contains allows extra rows and cells
    scan: {table: t, versions: 3}
    expect: {match: contains, records: {from: history, where: at == 20}, rows: {b: {g:10: first}}, values: [a30, only]}
  - name: contains_up_to_limit requires only rows up to the last returned row
    scan: {table: t, limit: 2}
    expect: {match: contains_up_to_limit, records: {from: history, where: k != "a"}, keys: [b, c]}
  - name: Selected mappings are records, and keep their order
    get: {table: t, row: [c, b]}
    expect:
      records: {from: {for: {entry: history}}, where: entry.rank == 1, order: [entry.k desc], select: '${entry}'}
  - name: A family limits the number of versions
    steps:
      - load: {table: t, from: &many {repeat: 5, fields: {k: many, at: '${i}', v: '${i}', empty: '${nil}', note: '${nil}'}}}
      - get: {table: t, row: many, versions: 9}
        expect: {records: {from: *many, where: at >= 2}, values: [4, 3, 2]}
  - name: With overwrite the last record is stored
    for: {bulk: [false, true]}
    steps:
      - load: {table: t, bulk: '${bulk}', overwrite: true, from: &same {repeat: 3000, fields: {k: '${bulk}', at: 1, v: '${i}', empty: '${nil}', note: '${nil}'}}}
      - get: {table: t, row: '${bulk}'}
        expect: {records: *same, value: 2999}
  - name: Records that share a row but no cell do not collide
    load: {table: t, from: [{k: s, at: 1, v: x, note: '${nil}'}, {k: s, at: 1, empty: y}]}
  - name: A collision can be an expected error
    load: {table: t, from: [{k: s, at: 2, v: x, empty: e, note: n}, {k: s, at: 2, v: y}]}
    expect: {error: collide}
