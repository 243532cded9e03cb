description: Mixes, seq and done, warm-up, and within.
tables:
  t: {families: [f]}
steps:
  - name: Every operation that done counts is visible
    workload:
      operations: 600
      workers: 4
      mix:
        insert:
          weight: 1
          put: {table: t, row: 'k${seq}', cells: {f:v: '${seq}'}}
        read:
          weight: 2
          if: done("insert") > 0
          steps:
            - let: {n: '${done("insert") - 1}'}
            - {get: {table: t, row: 'k${n}'}, expect: {value: '${n}'}}
        never: {weight: 0, assert: 1 == 2}
    as: load
    expect:
      that:
        - result.ops.insert.count + result.ops.read.count == 600 && result.ops.never.count == 0
        - result.ops.insert.count in 150..250 && result.ops.read.errors == 0 && result.throughput > 0
        - let o = result.ops.read; o.p50 <= o.p95 && o.p95 <= o.p99 && o.p99 <= o.p999 && o.p999 <= o.max && o.mean <= o.max
  - name: Seq has no gaps or duplicates
    scan: {table: t}
    expect: {match: unordered, values: 0..load.ops.insert.count - 1}
  - name: Warm-up operations run but are not measured
    workload:
      warmup: 20ms
      duration: 50ms
      rate: 500
      workers: 4
      mix:
        count: {increment: {table: t, row: n, cells: {f:n: 1}}}
    expect: {that: result.ops.count.count == 25 && result.throughput > 0}
  - get: {table: t, row: n}
    expect: {value: '${i64(35)}'}
  - name: An expected error does not count as a workload error
    workload:
      operations: 5
      mix:
        rejected: {get: {table: t, row: n, columns: [nope]}, expect: {error: NoSuchColumnFamily}}
    expect: {that: result.ops.rejected.errors == 0}
  - name: Within waits for a cell to expire
    steps:
      - put: {table: t, row: expiring, cells: {f:v: 1}, ttl: 100ms}
      - {get: {table: t, row: expiring}, within: 1m, expect: {rows: {}}}
  - name: Within waits for another worker
    for: {role: [reader, writer]}
    workers: 2
    steps:
      - {if: role == "reader", get: {table: t, row: flag}, within: 1m, expect: {value: up}}
      - {if: role == "writer", steps: [{sleep: 20ms}, {put: {table: t, row: flag, cells: {f:v: up}}}]}
