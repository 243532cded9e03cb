name: cells with a ttl
# A cell expires at its timestamp plus its ttl, so the cells of an hour ago need no sleep.
vars: {then: '${millis(now()) - 3600000}'}
tables:
  t:
    families: [d]
    rowkey: ${id}
    timestamp: ${then}
    cells:
      d:kept: ${v}
      d:timed: {value: '${v}', ttl: '${ttl}'}
steps:
  - load: {table: t, from: [{id: a, v: 1, ttl: 1m}, {id: b, v: 2, ttl: 2h}, {id: c, v: 3, ttl: '${nil}'}]}
  - name: the last record wins, with its ttl
    load: {table: t, overwrite: true, from: [{id: d, v: 0, ttl: 2h}, {id: e, v: 0, ttl: 1m}, {id: d, v: 4, ttl: 1m}, {id: e, v: 5, ttl: 2h}]}
  - put: {table: t, record: {id: f, v: 6, ttl: 1m}}
  - name: the ttl of a cell overrides that of the put
    put: {table: t, row: g, timestamp: '${then}', ttl: 1m, cells: {d:kept: 7, d:timed: {value: 7, ttl: 2h}}}
  - name: a check applies to all cells
    put: {table: t, row: g, check: {column: d:timed, absent: true}, cells: {d:kept: 0, d:timed: {value: 0, ttl: 2h}}}
    expect: {value: false}
  - mutate:
      table: t
      row: h
      changes:
        - put: {timestamp: '${then}', cells: {d:kept: 8, d:timed: {value: 8, ttl: 1m}}}
  - scan: {table: t}
    expect:
      rows:
        a: {d:kept: 1}
        b: {d:kept: 2, d:timed: 2}
        c: {d:kept: 3, d:timed: 3}
        d: {d:kept: 4}
        e: {d:kept: 5, d:timed: 5}
        f: {d:kept: 6}
        g: {d:timed: 7}
        h: {d:kept: 8}
