description: A mixed workload while regions split, merge and move. Its test also kills a region server.
vars: {seconds: 600, rate: 200, rows: 200}
functions:
  key: {args: [], return: 'row${1000 + randInt(1, rows)}'}
tables:
  t: {families: [f], splits: [row1100]}
steps:
  - name: mixed workload
    workload:
      duration: ${seconds}s
      rate: ${rate}
      workers: 32
      max_errors: 200
      consistency: linearizable
      mix:
        get: {weight: 8, get: {table: t, row: '${key()}'}}
        put: {weight: 4, put: {table: t, row: '${key()}', cells: {f:v: '${seq}'}}}
        increment: {weight: 4, increment: {table: t, row: '${key()}', cells: {f:n: 1}}}
        append: {append: {table: t, row: '${key()}', cells: {f:v: '+${seq}'}}}
        lock: {put: {table: t, row: '${key()}', cells: {f:lock: '${seq}'}, check: {column: f:lock, absent: true}}}
        delete: {delete: {table: t, row: '${key()}', columns: [f:v, f:lock]}}
    during:
      - {every: '${div(seconds, 7)}s', split: t}
      - {every: '${div(seconds, 10)}s', move: t}
      - {at: '${div(seconds * 4, 5)}s', merge: t}
    as: run
    expect: {that: 2 * result.throughput > rate}
  - name: No increment is lost or doubled
    steps:
      - {scan: {table: t, columns: [f:n]}, as: counters}
      - let: {total: '${sum(map(counters.values, fromI64(#)))}'}
      - assert: total >= run.ops.increment.runs - run.ops.increment.errors && total <= run.ops.increment.runs
