# The released hbrun wrote version1-embedded.json and version1-local.json from this scenario.
vars: {orders: 200, page: 10, operations: 3000}
tables:
  orders:
    families: [d]
    rowkey: order${1000 + n}
    cells: {d:n: '${n}'}
steps:
  - load: {table: orders, from: {for: {n: 1..orders}}}
  - name: page ${start}
    for: {start: [1, 51]}
    scan: {table: orders, start: {n: '${start}'}, limit: '${page}'}
    expect: {count: '${page}'}
  - workload:
      operations: ${operations}
      workers: 2
      mix:
        read:
          get: {table: orders, row: {n: '${randInt(1, orders)}'}}
          expect: {count: 1}
