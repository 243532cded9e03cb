# At this rate the engine finishes an operation before the next one is due.
tables:
  t: {families: [d]}
steps:
  - workload:
      operations: 4
      rate: 5000
      workers: 2
      mix:
        add:
          steps:
            - {get: {table: t, row: a}, as: r}
            - put: {table: t, row: a, cells: {d:n: '${int(r.value ?? 0) + 1}'}}
    expect: {that: result.throughput > 0}
  - {get: {table: t, row: a}, expect: {value: 4}}
