include: [table.yaml]
data:
  requested:
    repeat: ${gets}
    select:
      n: ${randInt(0, rows - 1)}
steps:
  - get: {table: {{.Table}}, row: '${requested}'}
    expect: {records: requested}
