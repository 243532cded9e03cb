name: table attributes take effect
tables:
  t: {families: [d], config: {READONLY: true}}
steps:
  - put: {table: t, row: a, cells: {d:v: 1}}
    expect: {error: read only}
