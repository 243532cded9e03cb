tables:
  t: {families: [contents]}
vars:
  before: item #${n}
  inside: ${count(1..3, # > 1)}
  dropped: #1
  folded: one
    two #${n}
  curly: “a b”
  escape: \xZZ
  unclosed: ${1 + 1
data:
  a:
    from: 1..3
    where: ! true
  b:
    from: [{a: 1, b: 2}]
    order: [max(a, b), a desc]
  c: {from: [{a: 1}], where: max(a, 2) > 1, limit: 1}
steps:
  - assert: all(1..3, # > 0)
  - assert: all(["a"], # != "")
  - assert: !false
  - get: {table: t, row: r, columns: [contents:]}
  - get:
      table: t
      row:
      columns:
        - contents:
  - put: {table: t, row: r, cells: {contents:a: one, two}}
  - put: {table:t, row: r, cells: {contents:a: x}}
  - for:
      x:
        - ${true ? 1 : 2}
    assert: x == 1
