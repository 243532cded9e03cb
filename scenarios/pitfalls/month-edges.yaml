name: month-edges
description: >-
  With the time reversed in the key, a scan from 1 April to 1 March includes the first instant of
  April and excludes the first instant of March.
tags: [pitfall]
tables:
  calllog:
    families: [cf]
    rowkey: ${phone}_${MaxInt64 - millis(at)}
    cells:
      cf:at: ${at}
steps:
  - load:
      table: calllog
      from:
        for: {at: [2019-03-01T00:00:00, 2019-03-15T12:00:00, 2019-04-01T00:00:00]}
        fields: {phone: 13900000000}
  - name: The start is included and the stop is not
    scan:
      table: calllog
      start: {phone: 13900000000, at: 2019-04-01}
      stop: {phone: 13900000000, at: 2019-03-01}
    expect:
      values: [2019-04-01T00:00:00, 2019-03-15T12:00:00]
  - name: The fix is to invert both flags
    scan:
      table: calllog
      start: {phone: 13900000000, at: 2019-04-01}
      include_start: false
      stop: {phone: 13900000000, at: 2019-03-01}
      include_stop: true
    expect:
      values: [2019-03-15T12:00:00, 2019-03-01T00:00:00]
