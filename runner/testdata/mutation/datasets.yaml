data:
  a: [{k: x, n: 1}]
  b:
    from: a
    for: {m: {from: a, where: n == 1, select: '${n}'}}
    repeat: 2
    fields: {r: '${digits(3)}'}
    where: i < 9
    unique: [r]
    group: [k]
    aggregate: {c: count(), s: sum(m)}
    order: [c desc]
    limit: 1
    select: {c: '${c}'}
steps:
  - export: {from: b, file: b.csv, header: false}
  - for: {x: {file: b.csv, header: [c], types: {c: int}}, y: {from: b, where: c == x.c}}
    assert: y.c == 2
