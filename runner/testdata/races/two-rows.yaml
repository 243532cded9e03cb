# A reader sees a transfer that has changed only one of its rows.
tables:
  t: {families: [d]}
steps:
  - workload:
      operations: 60
      workers: 3
      mix:
        transfer:
          steps:
            - append: {table: t, row: a, cells: {d:log: x}}
            - append: {table: t, row: b, cells: {d:log: x}}
        audit:
          scan: {table: t}
          expect: {that: 'result.count == 0 || result.count == 2 && result.values[0] == result.values[1]'}
