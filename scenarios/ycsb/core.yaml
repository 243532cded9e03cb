# YCSB's table, keys and operations, which workloads A to F share.
vars:
  records: 100
  operations: 200
  workers: 4
  regions: 1
  columns: '${map(0..9, "family:field" + string(#))}'
  successor: ${fromPairs(successions)}

functions:
  hash: {args: [n], return: '${abs(fnv64(reverseBytes(i64(n))))}'}
  key: {args: [n], return: 'user${hash(n)}'}
  # The scrambled zipfian distribution, and the one that favors the latest of count records.
  popular: {args: [], return: '${hash(zipf(10000000000)) % records}'}
  latest: {args: [count], return: '${count - 1 - zipf(count)}'}

  # A value is field/record/version/, and then a hash of the last two, up to 100 bytes.
  filled: {args: [start], return: '${slice(start + repeat(hex(i64(fnv64(start))), 6), 0, 99)}'}
  body: {args: [n, version], return: '${filled("/" + string(n) + "/" + string(version) + "/")}'}
  content: {args: [n, field, version], return: '${field}${body(n, version)}'}
  label: {args: [n, field, version], return: '${field}/${n}/${version}'}
  # A cell is current if it has the value that was written at its timestamp, and none of the first
  # `settled` updates has replaced that.
  current:
    args: [n, field, cell, settled]
    return: >-
      ${cell.value == content(n, field, cell.timestamp) &&
      (get(successor, label(n, field, cell.timestamp)) ?? MaxInt64) > settled}

tables:
  usertable:
    families: [family]
    splits: '${map(1..regions - 1, "user" + string(1000 + div(8224 * #, regions)))}'
    fields: {rest: '${body(n, version)}'}
    rowkey: ${key(n)}
    # The version is the timestamp, so the order of two updates is known however they race.
    timestamp: ${version}
    # A record writes all its fields, or only one.
    cells:
      family:field0: '${(only ?? 0) == 0 ? "0" + rest : nil}'
      family:field1: '${(only ?? 1) == 1 ? "1" + rest : nil}'
      family:field2: '${(only ?? 2) == 2 ? "2" + rest : nil}'
      family:field3: '${(only ?? 3) == 3 ? "3" + rest : nil}'
      family:field4: '${(only ?? 4) == 4 ? "4" + rest : nil}'
      family:field5: '${(only ?? 5) == 5 ? "5" + rest : nil}'
      family:field6: '${(only ?? 6) == 6 ? "6" + rest : nil}'
      family:field7: '${(only ?? 7) == 7 ? "7" + rest : nil}'
      family:field8: '${(only ?? 8) == 8 ? "8" + rest : nil}'
      family:field9: '${(only ?? 9) == 9 ? "9" + rest : nil}'

data:
  loaded:
    repeat: ${records}
    fields: &original {n: '${i}', version: 0, only: '${nil}'}
  # Every record that inserts could add, after those that are loaded.
  possible:
    repeat: ${records + operations}
    fields: {<<: *original, row: '${key(n)}'}
  # Update number i writes one field of a popular record.
  updates:
    repeat: ${operations}
    fields: {n: '${popular()}', version: '${i + 1}', only: '${randInt(0, 9)}'}
  # Each value that an update replaces, with the version that replaces it.
  successions:
    from: {from: updates, group: [n, only], aggregate: {versions: list(version)}}
    for: {k: 0..len(versions) - 1}
    select: ['${label(n, only, k == 0 ? 0 : versions[k - 1])}', '${versions[k]}']

ops:
  # For a record that updates may be changing.
  read:
    args: [n, settled]
    steps:
      - get: {table: usertable, row: '${key(n)}'}
        expect:
          that: >-
            result.keys == [key(n)] && keys(result.rows[0].cells) == columns &&
            all(values(result.rows[0].versions), current(n, #index, #[0], settled))
  read_unchanged:
    args: [n]
    steps:
      - get: {table: usertable, row: '${key(n)}'}
        expect:
          records: [{n: '${n}', version: 0, only: '${nil}'}]
  verify_updates:
    args: [count]
    steps:
      - scan: {table: usertable}
        expect:
          records: concat(loaded, take(updates, count))
  verify_inserts:
    args: [count]
    steps:
      - scan: {table: usertable}
        expect:
          records: {from: possible, limit: '${records + count}'}
