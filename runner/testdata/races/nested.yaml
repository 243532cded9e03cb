# The read and the write are in separate groups of workers, with a sleep between them.
tables:
  t: {families: [d]}
steps:
  - repeat: 2
    workers: 2
    steps:
      - {repeat: 2, workers: 2, get: {table: t, row: a}, as: reads}
      - sleep: 1h
      - {repeat: 2, workers: 2, put: {table: t, row: a, cells: {d:n: '${int(reads[0].value ?? 0) + 1}'}}}
  - {get: {table: t, row: a}, expect: {value: 2}}
