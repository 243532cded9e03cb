name: opentsdb
description: >-
  A salted time series, with a row for each series and hour and a column for each point, as OpenTSDB
  lays it out (opentsdb.net/docs/build/html/user_guide/backends/hbase.html; the salt is that of its RowKey class).
tags: [gallery]
vars: {buckets: 20, metrics: 3, hosts: 40, points: 36}

functions:
  uid: {args: [n], return: '${uint(n, 3)}'}

tables:
  tsdb:
    families: [t]
    splits: {for: {n: 1..buckets - 1}, select: '${uint(n, 1)}'}
    fields:
      hour: ${floorTo(time, 3600)}
      tags: ${join(map(pairs, uid(#[0]) + uid(#[1])))}
      # The time is not part of the salt, so a series stays in one bucket.
      salt: ${abs(javaBytesHash(uid(metric) + tags) % buckets)}
    rowkey: ${uint(salt, 1)}${uid(metric)}${uint(hour, 4)}${tags}
    cells:
      # Twelve bits of seconds into the hour, one for "float", and three for the length minus one.
      t:${uint((time - hour) * 16 + 7, 2)}: ${i64(value)}

data:
  demo:
    - {metric: 1, pairs: [[1, 1]], time: 1356998400, value: 42}
    - {metric: 1, pairs: [[1, 1]], time: 1356998523, value: 4294967296}
    - {metric: 1, pairs: [[1, 1], [2, 4]], time: 1356998400, value: 7}
    - {metric: 1, pairs: [[1, 1]], time: 1357002000, value: 43}
  samples:
    for: {tick: 0..points - 1, metric: 2..metrics + 1, host: 1..hosts}
    fields:
      pairs: ${[[1, host]]}
      time: ${1356998400 + tick * 300}
      value: ${randInt(0, 1000)}

steps:
  - load: {table: tsdb, from: demo}
  - load: {table: tsdb, from: samples}

  - name: Before the salt, the keys are the published ones
    scan: {table: tsdb, each: {salt: 0..buckets - 1}, merge_after: 1, prefix: {salt: '${salt}', metric: 1}}
    as: series
    expect: {count: 3}
  - assert: >-
      map(series.keys, upper(hex(slice(#, 1)))) ==
      ["00000150E22700000001000001", "00000150E22700000001000001000002000004", "00000150E23510000001000001"]

  - name: An hour of one series is one row
    get: {table: tsdb, row: {metric: 1, pairs: [[1, 1]], time: 1356998400}}
    expect:
      rows:
        \x08\x00\x00\x01\x50\xE2\x27\x00\x00\x00\x01\x00\x00\x01:
          t:\x00\x07: \x00\x00\x00\x00\x00\x00\x00\x2A
          t:\x07\xB7: \x00\x00\x00\x01\x00\x00\x00\x00

  - name: The second hour of a metric, from every bucket
    for: {m: 2..metrics + 1}
    scan:
      table: tsdb
      each: {salt: 0..buckets - 1}
      merge_after: 1
      prefix: {salt: '${salt}', metric: '${m}', hour: 1357002000}
    expect:
      records:
        from: samples
        where: metric == m && time >= 1357002000 && time < 1357005600
