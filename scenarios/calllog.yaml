name: calllog
description: Phone records, keyed so that one phone's calls come newest first.
tags: [model]
seed: 2019
vars: {subscribers: 10, calls_each: 1000}

tables:
  calllog:
    families: [cf]
    rowkey: ${phone}_${MaxInt64 - millis(at)}
    cells:
      cf:dnum: ${dnum}
      cf:length: ${length}
      cf:type: ${type}
      cf:date: ${formatTime(at, "yyyyMMddHHmmss")}

data:
  # Random times almost never equal a month boundary, so these records do.
  demo:
    - {phone: 13900000000, dnum: 17700000001, length: 10, type: 0, at: 2019-02-28T23:59:59}
    - {phone: 13900000000, dnum: 17700000002, length: 20, type: 1, at: 2019-03-01T00:00:00}
    - {phone: 13900000000, dnum: 17700000003, length: 30, type: 0, at: 2019-03-15T15:30:00}
    - {phone: 13900000000, dnum: 17700000004, length: 40, type: 1, at: 2019-03-31T23:59:59}
    - {phone: 13900000000, dnum: 17700000005, length: 50, type: 1, at: 2019-04-01T00:00:00}
  users:
    repeat: ${subscribers}
    fields:
      phone: 158${digits(8)}
    unique: [phone]
  calls:
    from: users
    repeat: ${calls_each}
    fields:
      dnum: 177${digits(8)}
      length: ${randInt(0, 98)}
      type: ${randInt(0, 1)}
      at: ${randTime("2019-01-01", "2020-01-01", "1s")}
    unique: [phone, at]

steps:
  - load: {table: calllog, from: demo}
  - load: {table: calllog, from: calls}

  - name: March includes its first and last instant
    scan:
      table: calllog
      # Later times have lower keys, so the scan starts at the end of the month.
      start: {phone: 13900000000, at: 2019-03-31T23:59:59}
      stop: {phone: 13900000000, at: 2019-02-28T23:59:59}
    expect:
      rows:
        13900000000_9223370482777976807: {cf:dnum: 17700000004, cf:length: 40, cf:type: 1, cf:date: 20190331235959}
        13900000000_9223370484190975807: {cf:dnum: 17700000003, cf:length: 30, cf:type: 0, cf:date: 20190315153000}
        13900000000_9223370485456375807: {cf:dnum: 17700000002, cf:length: 20, cf:type: 1, cf:date: 20190301000000}

  - name: March, newest first
    for: {u: users}
    scan:
      table: calllog
      start: {phone: '${u.phone}', at: 2019-03-31T23:59:59}
      stop: {phone: '${u.phone}', at: 2019-02-28T23:59:59}
    expect:
      records:
        from: calls
        where: phone == u.phone && at >= "2019-03-01" && at < "2019-04-01"
        order: [at desc]

  - name: Calls of type 0
    for: {u: users}
    scan: &type_0
      table: calllog
      # The filter selects the rows, and the prefix limits the range that the servers read.
      prefix: {phone: '${u.phone}'}
      filter: SingleColumnValueFilter('cf', 'type', =, 'binary:0') AND PrefixFilter('${u.phone}')
    expect:
      records:
        from: calls
        where: phone == u.phone && type == 0

  - name: That scan reads only the one phone's rows
    if: supports("result.scanned")
    for: {u: 'take(users, 3)'}
    scan: *type_0
    expect:
      that: result.scanned == calls_each
