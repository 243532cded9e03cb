# The smallest lost update, with more reads before the write.
tables:
  t: {families: [d]}
steps:
  - repeat: 2
    workers: 2
    steps:
      - get: {table: t, row: a}
      - scan: {table: t}
      - {get: {table: t, row: a}, as: r}
      - put: {table: t, row: a, cells: {d:n: '${int(r.value ?? 0) + 1}'}}
  - {get: {table: t, row: a}, expect: {value: 2}}
