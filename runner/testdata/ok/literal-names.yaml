description: Each check for text that was meant as a name has an escape, and similar correct text is accepted.
tables:
  t:
    families: [d]
    rowkey: ${id}
    cells: {d:a: 'name', d:b: \x24name, d:c: '\x7B{name}}', d:d: $5 $other, d:e: '${line1}', d:f: name.txt}
data:
  sparse:
    - {id: 1, name: Ann, line1: x, notes: together, note: with notes}
    - {id: 2, line2: y, comment: unused}
    - {id: 3, game: chess, name: '${nil}'}
steps:
  - load: {table: t, from: sparse}
  - get: {table: t, row: 1}
    expect:
      that: join(result.values, " ") == "name $name {{name}} $5 $other x name.txt"
  - for: {u: [ann]}
    assert: len("\x24{u}") == 4 && len("${other}") == 8
  - assert: 2024 - 03 - 01 == 2020 && 1000-10 == 990 && len(0..10) == 11 && "2024-03-01" < "2024-03-02"
  - assert: randInt(1, 1) == randInt(1, 1) && sparse[0].id != sparse[1].id && sparse[0].note != nil
