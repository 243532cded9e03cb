name: same-instant
description: Two calls or posts in one instant share a key, and one is lost.
tags: [pitfall]
tables:
  calllog:
    families: [cf]
    rowkey: ${phone}_${MaxInt64 - millis(at)}
    cells:
      cf:dnum: ${dnum}
data:
  calls:
    - {phone: 13900000000, at: 2019-03-15T15:30:00, dnum: 17700000001}
    - {phone: 13900000000, at: 2019-03-15T15:30:00, dnum: 17700000002}
steps:
  - name: A load detects the collision
    load: {table: calllog, from: calls}
    expect: {error: collide}
  - name: HBase silently overwrites the row
    for: {call: calls}
    put: {table: calllog, record: '${call}'}
  - scan: {table: calllog}
    expect:
      values: [17700000002]
