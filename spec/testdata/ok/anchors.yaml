description: Anchors, aliases and merge keys.
tables:
  a: &table
    families: [cf]
    rowkey: ${k}
    cells: {cf:v: '${v}'}
  b:
    <<: *table
    rowkey: b${k}
data:
  first: &random {repeat: 3, fields: &fields {k: '${i}', v: '${letters(9)}', w: '${v}!'}}
  same: *random
  overridden:
    repeat: 1
    fields:
      <<: [{k: wins}, *fields]
      v: own
steps:
  - assert: first == same
  - assert: 'overridden[0] == {i: 0, k: "wins", v: "own", w: "own!"}'
  - load: {table: b, from: first}
  - scan: &all {table: b}
    expect: {keys: [b0, b1, b2]}
  - &random_put
    put: {table: a, row: '${letters(20)}', cells: {cf:v: x}}
  - *random_put
  - name: a step that is an alias has its own path, and therefore its own random values
    scan: {<<: *all, table: a}
    expect: {count: 2}
