description: Steps take effect in source order, even within one millisecond.
tables:
  t: {families: {f: {versions: 3}}, rowkey: '${k}', cells: {f:v: '${v}'}}
steps:
  - name: A put after a delete is visible
    repeat: 1000
    steps:
      - delete: {table: t, row: r}
      - put: {table: t, row: r, cells: {f:v: '${i}'}}
      - get: {table: t, row: r, versions: 3}
        expect: {values: ['${i}']}
  - name: Consecutive puts create versions
    steps:
      - {repeat: 3, put: {table: t, row: versions, cells: {f:v: '${i}'}}}
      - {get: {table: t, row: versions, versions: 3}, expect: {values: [2, 1, 0]}}
  - name: Loads are ordered with other writes
    for: {bulk: [false, true, true, false]}
    steps:
      - delete: {table: t, row: l}
      - load: {table: t, bulk: '${bulk}', from: [{k: l, v: loaded}]}
      - put: {table: t, row: l, cells: {f:v: put}}
      - {get: {table: t, row: l, versions: 3}, expect: {values: [put, loaded]}}
  - name: The steps of each worker are ordered
    repeat: 40
    workers: 4
    steps:
      - delete: {table: t, row: 'w${i}'}
      - append: {table: t, row: 'w${i}', cells: {f:v: x}}
      - {get: {table: t, row: 'w${i}'}, expect: {value: x}}
  - name: A delete covers a counter whose timestamp is ahead of the server clock
    steps:
      - &count {repeat: 300, workers: 4, increment: {table: t, row: n, cells: {f:v: 1}}}
      - {get: {table: t, row: n}, expect: {value: '${i64(300)}'}}
      - delete: {table: t, row: n}
      - {get: {table: t, row: n}, expect: {rows: {}}}
  - name: A delete in a worker covers such a counter
    steps:
      - *count
      - {repeat: 2, workers: 2, delete: {table: t, row: n}}
      - {get: {table: t, row: n}, expect: {rows: {}}}
  - name: A delete covers a counter of the same worker
    for: {row: [p, q]}
    workers: 2
    steps:
      - {repeat: 100, increment: {table: t, row: '${row}', cells: {f:v: 1}}}
      - delete: {table: t, row: '${row}'}
      - {get: {table: t, row: '${row}'}, expect: {rows: {}}}
