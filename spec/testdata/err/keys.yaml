nmae: misspelled
var: {n: 1}
tables:
  t:
    families: [cf]
    families: [cf]
    row_key: ${n}
    <<: 3
steps:
  - get: {tabel: t, row: '${n}'}
  - get:
      table: t
      row: r
      expect: {count: 1}
  - scan: {table: t}
    get: {table: t, row: r}
  - name: no action
  - put: {table: t, cells: [a]}
  - scna: {table: t}
  - just text
  -
