description: The read and write options of real clients.
tables:
  t:
    families:
      d: {versions: 3}
      e:
    splits: [while/m]
    rowkey: ${id}
    cells: {d:name: '${name}'}
steps:
  - name: A raw read labels each type of marker
    steps:
      - put: {table: t, row: raw/1, cells: {d:a: '', d:b: x}, timestamp: 5}
      - delete: {table: t, row: raw/1, columns: [d:a], timestamp: 5}
      - delete: {table: t, row: raw/1, columns: [d:b], version: 6}
      - delete: {table: t, row: raw/1, columns: [e], version: 2}
      - delete: {table: t, row: raw/0, timestamp: 1}
      - scan: {table: t, prefix: raw/, raw: true, versions: 9}
        expect:
          rows:
            raw/0: {'DeleteFamily/d:': {1: ''}, 'DeleteFamily/e:': ''}
            raw/1: {d:a: {5: ''}, d:b: x, DeleteColumn/d:a: {5: ''}, Delete/d:b: {6: ''}, 'DeleteFamilyVersion/e:': {2: ''}}
          values: ['', x]
          that: result.values == ["", "x"] && result.rows[1].versions["Delete/d:b"][0].timestamp == 6
      - get: {table: t, row: raw/0, raw: true, columns: [e]}
        expect: {count: 1, value: '${nil}', values: []}
      - get: {table: t, row: raw/1, raw: true, columns: [d:a]}
        expect: {error: Cannot specify any column for a raw scan}

  - name: A filter that is done ends the scan only in a call that returns no row
    steps:
      - load:
          table: t
          from: [{id: while/a, name: x}, {id: while/b, name: x}, {id: while/c, name: stop}, {id: while/n, name: x}]
          durability: async_wal
      - for: {caching: 1..3}
        scan: {table: t, prefix: while/, filter: "WHILE ValueFilter(=, 'binary:x')", caching: '${caching}', cache_blocks: false}
        expect: {count: '${caching == 3 ? 3 : 2}'}
      - for: {caching: 1..3}
        scan: {table: t, prefix: while/, filter: PageFilter(2), caching: '${caching}'}
        expect: {keys: [while/a, while/b, while/n]}

  - name: A conditional increment or append returns no row if its check is false
    steps:
      - increment: {table: t, row: checked, cells: {d:n: 2}, check: {column: d:n, absent: true}, durability: SKIP_WAL}
        expect: {value: '${i64(2)}'}
      - increment: {table: t, row: checked, cells: {d:n: 2}, check: {column: d:n, absent: true}}
        expect: {count: 0}
      - append: {table: t, row: checked, cells: {d:log: a}, check: {filter: "ColumnPrefixFilter('n')"}, ttl: 1h}
        expect: {value: a}
      - append: {table: t, row: checked, cells: {d:gone: a}, ttl: 1ms}
      - sleep: 5ms
      - get: {table: t, row: checked}
        expect: {rows: {checked: {d:log: a, d:n: '${i64(2)}'}}}

  - name: The changes of a mutate share a timestamp, and later steps follow them
    steps:
      - mutate: {table: t, row: m, changes: [{delete: {}}, {put: {cells: {d:a: hidden}}}]}
      - get: {table: t, row: m}
        expect: {rows: {}}
      - repeat: 20
        steps:
          - mutate: {table: t, row: m, changes: [{delete: {columns: [d:n]}}, {increment: {cells: {e:n: 1}}}]}
          - increment: {table: t, row: m, cells: {d:n: 1}}
          - get: {table: t, row: m}
            expect: {rows: {m: {d:n: '${i64(1)}', e:n: '${i64(i + 1)}'}}}
      - mutate:
          table: t
          row: {id: m2}
          check: {column: d:a, absent: true}
          durability: SYNC_WAL
          changes:
            - delete: {timestamp: 7}
            - put: {cells: {d:a: old}, timestamp: 7}
            - put: {cells: {d:a: new}, timestamp: 8}
            - append: {cells: {e:log: x}}
        expect: {value: true}
      - mutate: {table: t, row: m2, check: {column: d:a, absent: true}, changes: [{delete: {}}]}
        expect: {value: false}
      - mutate: {table: t, row: m2, changes: [{delete: {}}, {increment: {cells: {d:a: 1}}}]}
        expect: {error: not a long}
      - get: {table: t, row: m2, versions: 3}
        expect: {rows: {m2: {d:a: {8: new}, e:log: x}}}
