name: cells with options
tables:
  t: &table
    families: {i: {}, m: {versions: 5}}
    rowkey: ${id}
    timestamp: 100
    cells:
      i:plain: ${value}
      i:i!${key}: {each: info, value: '${value}'}
      i:tag${key}: {each: tags, value: '${value.name}${id}'}
      m:slot: {each: series, value: '${value}', timestamp: '${key}'}
  bulk: *table
  mixed:
    families: {d: {versions: 3}}
    rowkey: ${id}
    cells:
      d:now: ${v}
      d:then: {value: '${v}', timestamp: '${at}'}
data:
  entities:
    - {id: a, value: field, info: {x: 1, y: '${nil}'}, tags: [{name: p}, {name: q}], series: {10: u, 30: w, 20: v}}
    - {id: b, value: field, info: {}, tags: '${nil}', series: {}}
  history: [{id: a, v: 1, at: 5}]
steps:
  - load: {table: t, from: entities}
  - scan: {table: t}
    expect:
      rows:
        a: {i:i!x: 1, i:plain: field, i:tag0: pa, i:tag1: qa, m:slot: w}
        b: {i:plain: field}
  - name: expected records have the versions that the read selects
    for: {n: [1, 2, 5]}
    scan: {table: t, versions: '${n}'}
    expect: {records: entities}
  - scan: {table: t, versions: 5, time_range: [15, 25]}
    expect: {records: entities, value: v}
  - if: supports("bulk load")
    steps:
      - load: {table: bulk, from: entities, bulk: true}
      - scan: {table: bulk, versions: 5}
        expect: {records: entities}
  - name: only the cell with a timestamp has it
    load: {table: mixed, from: history}
  - scan: {table: mixed, time_range: [0, 6]}
    expect: {rows: {a: {d:then: 1}}}
  - scan: {table: mixed}
    expect: {records: history}
  - name: the timestamp of a put applies to the cells that have none of their own
    put: {table: mixed, record: {id: b, v: 2, at: 7}, timestamp: 9}
  - let: {info: {x: 1, y: 2}, key: outer}
  - put:
      table: mixed
      row: b
      timestamp: 8
      cells:
        d:${key}: plain
        d:i!${key}: {each: info, value: '${value}', timestamp: '${value + 6}'}
  - for: {case: [[7, 'd:i!x,d:then'], [8, 'd:i!y,d:outer'], [9, 'd:now']]}
    get: {table: mixed, row: b, time_range: ['${case[0]}', '${case[0] + 1}']}
    expect: {that: 'join(keys(result.rows[0].cells), ",") == case[1]'}
