name: pinpoint
description: >-
  The row keys and qualifiers of Pinpoint's agent statistics and traces, each salted by a range of its own
  bytes (github.com/pinpoint-apm/pinpoint, 3.0: AgentStatRowKeyEncoder, TraceRowKeyEncoderV2, SpanEncoderV0
  and RangeOneByteSimpleHash). The values are simplified, and the tables have fewer regions.
tags: [gallery]
vars: {stat_buckets: 64, start: 1714550400000, JVM_GC: 1, CPU_LOAD: 3}

functions:
  bucket: {args: [bytes, count], return: '${bitand(javaBytesHash(bytes), MaxInt32) % count}'}
  prefixed: {args: [text], return: '${varint(zigzag(len(text)))}${text}'}

tables:
  stats:
    name: AgentStatV2
    families: {S: {ttl: 60d, data_block_encoding: PREFIX}}
    splits: ['\x10', '\x20', '\x30']
    fields:
      # A row covers five minutes, and the newest row sorts first.
      base: ${floorTo(at, 300000)}
      body: ${padRight(agent, 24, "\x00")}${i8(kind)}${i64(MaxInt64 - base)}
      salt: ${bucket(body, stat_buckets)}
    rowkey: ${uint(salt, 1)}${body}
    cells:
      S:${varint(at - base)}: ${varint(reading)}
  traces:
    name: TraceV2
    families: {S: {ttl: 60d, data_block_encoding: PREFIX}}
    splits: {uniform: 4}
    fields:
      transaction: ${padRight(origin, 24, "\x00")}${i64(started)}${i64(sequence)}
      salt: ${bucket(slice(transaction, 32, 40), 256)}
    rowkey: ${uint(salt, 1)}${transaction}
    cells:
      # Each span of a transaction is one column.
      S:\x00${prefixed(application)}${prefixed(value.agent)}${varint(started)}${i64(value.id)}:
        each: spans
        value: ${varint(value.elapsed)}

data:
  agents: [web-1, web-10, batch]
  samples:
    for: {tick: 0..39, agent: agents, kind: '${[JVM_GC, CPU_LOAD]}'}
    fields:
      at: ${start + tick * 150000}
      reading: ${randInt(0, 1000000)}
  transactions:
    for: {sequence: 1000..1099, origin: agents}
    fields:
      application: shop
      started: 1714550000000
      spans: '${[{agent: origin, id: -2, elapsed: 300}, {agent: "db", id: sequence, elapsed: randInt(1, 299)}]}'

steps:
  - load: {table: stats, from: samples}
  - load: {table: traces, from: transactions}

  - name: The key and qualifiers of a statistic are those of Pinpoint's encoders
    get: {table: stats, row: {agent: web-1, kind: '${JVM_GC}', at: '${start}'}}
    expect:
      that:
        - hex(result.keys[0]) == "377765622d3100000000000000000000000000000000000000017ffffe70ccd51bff"
        - keys(result.rows[0].cells) == ["S:\x00", "S:\xF0\x93\x09"]

  - name: So are those of a trace
    get: {table: traces, row: {origin: web-1, started: 1714550000000, sequence: 1000}}
    expect:
      that:
        - hex(result.keys[0]) == "467765622d31000000000000000000000000000000000000000000018f3324c98000000000000003e8"
        - result.rows[0].cells["S:" + unhex("000873686f700a7765622d3180939399f331fffffffffffffffe")] == varint(300)

  - name: A chart is one scan in each bucket, newest first
    for: {a: agents}
    scan:
      table: stats
      each: {salt: 0..stat_buckets - 1}
      merge_after: 1
      start: {salt: '${salt}', agent: '${a}', kind: '${CPU_LOAD}', at: '${start + 3599999}'}
      stop: {salt: '${salt}', agent: '${a}', kind: '${CPU_LOAD}'}
      include_stop: true
    expect:
      records: {from: samples, where: agent == a && kind == CPU_LOAD && at < start + 3600000, order: [at desc]}

  - name: A transaction is one row, with all its spans
    get: {table: traces, row: {origin: batch, started: 1714550000000, sequence: 1042}}
    expect:
      records: {from: transactions, where: origin == "batch" && sequence == 1042}
