# Passes in one process and in several. A step that ran twice, or not at all, makes a later check fail.
tables:
  users:
    families: [d]
    rowkey: user${id}
    cells: {d:name: '${name}', d:created: '${created}'}
  latest:
    families: [d]
    rowkey: key${n % 10}
    cells: {d:n: '${n}'}
  original: &numbers {families: [d], rowkey: 'user${id}', timestamp: 1, cells: {d:v: x}}
  copy: *numbers
  events:
    families: [d]
    rowkey: ${kind}${n}
    cells: {d:n: '${n}'}
data:
  people: {for: {id: 1..2000}, fields: {name: '${randInt(1, 1000000)}'}}
ops:
  count:
    return: ${total.value}
    steps:
      - increment: {table: latest, row: total, cells: {d:count: 1}}
        as: total
  # The result needs several znodes.
  generate: {steps: [{let: {bytes: '${randBytes(1500000)}'}}], return: '${bytes}'}
  fill:
    steps:
      - load: {table: latest, from: {for: {n: 1..100}}, overwrite: true}
      - scan: {table: latest}
        expect: {records: {for: {n: 91..100}}, count: 10}
      - load: {table: latest, from: [{n: 1}, {n: 11}], bulk: true}
        expect: {error: collide}
      - scan: {table: latest}
        expect: {records: {for: {n: 91..100}}}
steps:
  - let: {start: '${now()}'}
  - load: {table: users, from: {from: people, fields: {created: '${start}'}}}
    expect: {count: 2000}
  - scan: {table: users}
    expect: {records: {from: people, fields: {created: '${start}'}}}
  - load: {table: copy, from: {for: {id: 1..2000}}}
  - load: {table: original, from: {for: {id: 1..2000}}}
  - scan: {table: copy}
    expect: {same_as: {table: original}, each: int(id) >= 1, count: 2000}
  - call: {op: fill}
  - repeat: 3
    call: {op: count}
    as: totals
  - get: {table: latest, row: total}
    as: stored
    expect: {value: '${i64(3)}'}
  - alter: {table: latest, families: {d: {versions: 2}, e: {}}}
  - workload: {operations: 4, workers: 4, mix: {write: {put: {table: latest, row: 'added${seq}', cells: {e:v: 1}}}}}
  - {call: {op: generate}, as: large}
  - name: counted
    workload:
      operations: 450
      workers: 9
      mix:
        insert:
          put: {table: events, record: {kind: a, n: '${seq}'}}
        read:
          steps:
            - let: {inserted: '${done("insert")}'}
            - get: {table: events, row: 'a${max(inserted - 1, 0)}'}
              expect: {that: inserted == 0 || result.count == 1}
            - assert: len(totals) == 3 && totals[2].value != totals[0].value && stored.value == i64(3)
            - assert: len(large.value) == 1500000
    as: counted
    expect: {that: result.ops.insert.count + result.ops.read.count == 450}
  - name: timed inserts
    workload:
      duration: 200ms
      warmup: 50ms
      workers: 4
      mix:
        insert:
          steps:
            # The partitions stop at different values of seq.
            - {if: seq % 4 == 1, sleep: 10ms}
            - put: {table: events, record: {kind: b, n: '${seq}'}}
    during: [{at: 10ms, increment: {table: users, row: during, cells: {d:count: 1}}}]
    as: timed
  - get: {table: users, row: during}
    expect: {value: '${i64(1)}'}
  - name: timed check
    scan: {table: events}
    expect:
      records: {for: {kind: [a, b], n: '0..(kind == "a" ? counted : timed).ops.insert.runs - 1'}}
