description: Loops, bindings, ops and results.
tables:
  t: {families: {f: {versions: 2}}, rowkey: '${k}', cells: {f:v: '${v}'}}
ops:
  get_keys: {args: [read], steps: [{let: {keys: '${read.keys}'}}], return: '${keys}'}
  read_all: {steps: [{scan: {table: t, stop: c}, as: all}], return: '${all}'}
  factorial:
    args: [n]
    steps:
      - {if: n > 1, call: {op: factorial, with: {n: '${n - 1}'}}, as: below}
    return: '${n > 1 ? n * below.value : 1}'
  generate_random: {steps: [{let: {r: '${randInt(0, MaxInt64)}'}}], return: '${r}'}
functions:
  second: {args: [read], return: '${read.keys[1]}'}
steps:
  - for: {k: [a, b]}
    put: {table: t, record: {k: '${k}', v: '${upper(k)}'}, timestamp: 5}
  - name: The result of a read
    get: {table: t, row: [b, none, a]}
    expect:
      that:
        - result.count == 2 && result.keys == ["b", "a"] && result.values == ["B", "A"] && result.value == "B"
        - result.rows[0].row == "b" && result.rows[0].cells["f:v"] == "B" && result.rows[0].cells["f:other"] == nil
        - 'result.rows[1].versions["f:v"] == [{timestamp: 5, value: "A"}]'
  - name: Rows are retained for every kind of reference to them
    steps:
      - {scan: &both {table: t}, as: r1}
      - {call: {op: get_keys, with: {read: '${r1}'}}, expect: {values: [a, b]}}
      - {scan: *both, as: r2}
      - assert: second(r2) == "b"
      - {scan: *both, as: r3}
      - assert: len((r3 ?? nil).rows) == 2
      - {scan: *both, as: r4}
      - assert: 'len((1 < 2 ? r4 : nil).keys) == 2'
      - {scan: *both, as: r5}
      - {for: {member: [keys]}, assert: 'len(r5[member]) == 2'}
      - {scan: *both, as: r6}
      - {for: {read: ['${r6}']}, assert: len(read.values) == 2}
      - {scan: *both, as: r7}
      - let: {box: {inside: '${r7}'}}
      - assert: len(box.inside.keys) == 2
      - {scan: *both, as: r8}
      - {for: {record: {fields: {read: '${r8}'}}}, assert: len(record.read.keys) == 2}
      - {scan: *both, as: r9}
      - assert: 'all([r9], len(.keys) == 2)'
      - {scan: *both, as: r10}
      - assert: let read = r10; len(read?.keys) == 2
      - {scan: *both, as: r11}
      - {for: {record: {from: ['${r11}'], select: '${len(keys)}'}}, assert: record == 2}
      - {scan: *both, as: r12}
      - {for: {reads: {fields: {read: '${r12}'}, aggregate: {all: list(read)}}}, assert: 'len(reads.all[0].keys) == 2'}
      - {scan: *both, as: r13}
      - {for: {record: {for: {read: [{a: 1}, '${r13}']}, where: read.a == nil}}, assert: len(record.read.keys) == 2}
      - {scan: *both, as: r14}
      - {call: {op: get_keys, with: '${{read: r14}}'}, expect: {count: 2}}
      - {call: {op: read_all}, expect: {that: len(result.value.keys) == 2}}
  - name: In a loop, as binds a list in iteration order
    for: {k: [b, none, a]}
    repeat: 20
    workers: 4
    if: i == 19
    get: {table: t, row: '${k}'}
    as: reads
  - assert: map(reads, .value) == ["B", nil, "A"]
  - name: A skipped step preserves the previous binding
    steps:
      - let: {x: 1, y: '${x + 1}'}
      - {if: x == 2, let: {y: 3, z: 4}}
      - assert: y == 2 && z == nil
      - steps: [{let: {x: 9}}]
      - assert: x == 1
  - call: {op: factorial, with: {n: 20}}
    expect: {value: 2432902008176640000}
  - name: Each call and iteration generates new random values
    steps:
      - {repeat: 50, workers: 3, call: {op: generate_random}, as: generated}
      - {call: {op: generate_random}, as: one_more}
      - assert: len(uniq(concat(map(generated, .value), [one_more.value]))) == 51
  - name: Conditional writes
    steps:
      - {put: {table: t, row: lock, cells: {f:v: mine}, check: {column: f:v, absent: true}}, expect: {value: true}}
      - {put: {table: t, row: lock, cells: {f:v: yours}, check: {column: f:v, absent: true}}, expect: {value: false}}
      - {delete: {table: t, row: lock, check: {column: f:v, equals: yours}}, expect: {value: false}}
      - {delete: {table: t, row: lock, check: {filter: "ValueFilter(=, 'binary:mine')"}}, expect: {value: true}}
      - {get: {table: t, row: lock}, expect: {rows: {}}}
  - name: A placeholder in a filter is quoted
    steps:
      - let: {injection: "x') OR PrefixFilter('a"}
      - put: {table: t, row: '${injection}', cells: {f:v: '$${not} \x5Cx41'}}
      - scan: {table: t, filter: "PrefixFilter('${injection}')"}
        as: found
        expect: {keys: ['${injection}']}
      - name: Text from HBase is never expanded
        assert: len(found.value) == 11
  - name: The scenario continues after an expected error
    steps:
      - {increment: {table: t, row: a, cells: {f:v: 1}}, expect: {error: DoNotRetryIOException}}
      - {steps: [{get: {table: t, row: a, columns: [nope]}}, {assert: 1 == 2}], expect: {error: NoSuchColumnFamily}}
  - name: A table can be loaded from its own scan
    load: {table: t, from: {scan: {table: t, stop: c}, select: {k: '${row}2', v: '${cells["f:v"]}'}}}
    expect: {count: 2}
  - truncate: t
  - describe: t
    expect: {match: contains, value: {regions: [{start: '', stop: '', rows: 0}]}}
