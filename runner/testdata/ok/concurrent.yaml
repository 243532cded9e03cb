description: Correct concurrent programs, stages, during and consistency.
tables:
  t: {families: [f, g]}
ops:
  add_one:
    steps:
      - {get: {table: t, row: cas}, as: before}
      - put: {table: t, row: cas, cells: {f:n: '${int(before.value) + 1}'}, check: {column: f:n, equals: '${before.value}'}}
        as: written
      - {if: '!written.value', call: {op: add_one}}
steps:
  - name: Increments lose no update
    steps:
      - {repeat: 20, workers: 8, increment: {table: t, row: counter, cells: {f:n: 1}}}
      - {get: {table: t, row: counter}, expect: {value: '${i64(20)}'}}
  - name: A retried check loses no update
    steps:
      - put: {table: t, row: cas, cells: {f:n: 0}}
      - {repeat: 12, workers: 4, call: {op: add_one}}
      - {get: {table: t, row: cas}, expect: {value: 12}}
  - name: One conditional insert succeeds
    steps:
      - {repeat: 8, workers: 8, put: {table: t, row: owner, cells: {f:id: '${i}'}, check: {column: f:id, absent: true}}, as: inserts}
      - assert: count(inserts, .value) == 1
  - name: Within waits for another worker
    for: {role: [consumer, producer]}
    workers: 2
    steps:
      - {if: role == "consumer", get: {table: t, row: message}, within: 1m, expect: {value: sent}}
      - {if: role == "producer", steps: [{sleep: 20ms}, {put: {table: t, row: message, cells: {f:v: sent}}}]}
  - name: Each stage has a result
    workload:
      stages: [{rate: 100, duration: 50ms}, {rate: 200, duration: 100ms}]
      workers: 4
      mix: {write: {put: {table: t, row: 's${seq}', cells: {f:v: 1}}}}
    expect:
      that:
        - map(result.stages, .ops.write.count) == [5, 20] && result.ops.write.count == 25
        - result.stages[1].throughput <= 200
  - name: An event runs while the workload does
    workload:
      operations: 2
      workers: 2
      mix: {wait: {get: {table: t, row: event}, within: 1m, expect: {value: ran}}}
    during:
      - {at: 20ms, put: {table: t, row: event, cells: {f:v: ran}}}
  - name: All kinds of calls on two rows with earlier data are linearizable
    workload:
      operations: 500
      workers: 12
      consistency: linearizable
      mix:
        get: {weight: 3, get: {table: t, row: '${["counter", "owner"][seq % 2]}'}}
        get_both: {get: {table: t, row: [owner, counter, owner], columns: [f:n, g]}}
        put: {put: {table: t, row: '${["counter", "owner"][seq % 2]}', cells: {f:id: '${seq}', g:v: '${seq}'}}}
        reset: {put: {table: t, row: counter, cells: {f:n: '${i64(seq)}'}}}
        increment: {weight: 3, increment: {table: t, row: counter, cells: {f:n: 3}}}
        append: {append: {table: t, row: owner, cells: {g:v: x}}}
        lock: {put: {table: t, row: owner, cells: {f:id: locked}, check: {column: f:id, absent: true}}}
        unlock: {delete: {table: t, row: owner, columns: [f:id], check: {column: f:id, equals: locked}}}
        delete: {delete: {table: t, row: '${["counter", "owner"][seq % 2]}'}}
        delete_family: {delete: {table: t, row: owner, columns: [g]}}
        mutate: {mutate: {table: t, row: counter, changes: [{increment: {cells: {f:n: 1}}}, {delete: {columns: [g:v]}}]}}
    during:
      - {at: 0s, flush: t}
