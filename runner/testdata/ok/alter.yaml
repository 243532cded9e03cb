description: Steps follow the schema that an alter leaves.
tables:
  t:
    families:
      d: {versions: 3, bloomfilter: NONE}
      old:
    rowkey: ${id}
    cells: {d:name: '${name}', new:tag: '${tag}'}
steps:
  - for: {version: 1..3}
    put: {table: t, row: a, cells: {d:name: 'v${version}', old:x: x}, timestamp: '${version}'}
  - alter: {table: t, families: {d: {versions: 2}, new: {ttl: 1d}}, delete_families: [old]}
  - describe: t
    expect:
      match: contains
      value: {families: {d: {versions: 2, bloomfilter: NONE}, new: {versions: 1, ttl: 1d}}}
      that: len(result.value.families) == 2
  - get: {table: t, row: a, versions: 3}
    expect: {rows: {a: {d:name: {3: v3, 2: v2}}}}
  - put: {table: t, record: &record {id: b, name: Bob, tag: x}}
  - get: {table: t, row: b}
    expect: {records: [*record]}
  - name: A delete of one version of the row addresses the current families
    delete: {table: t, row: a, version: 2}
  - alter: {table: t, delete_families: [d, new]}
    expect: {error: InvalidFamilyOperationException}
  - for: {family: [old]}
    alter: {table: t, families: {'${family}': {}, d: {ttl: 1h}}}
  - name: The cells of a deleted family do not return, and old cells expire
    scan: {table: t}
    expect: {records: [*record]}
