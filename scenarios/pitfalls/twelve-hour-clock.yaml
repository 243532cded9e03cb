name: twelve-hour-clock
description: The pattern letters hh are a 12-hour clock, so afternoon and morning are equal. The fix is HH.
tags: [pitfall]
tables:
  calllog:
    families: [cf]
    rowkey: ${phone}_${MaxInt64 - millis(at)}
    cells:
      cf:date: ${formatTime(at, "yyyyMMddhhmmss")}
steps:
  - load:
      table: calllog
      from:
        - {phone: 13900000000, at: 2019-03-15T03:30:00}
        - {phone: 13900000000, at: 2019-03-15T15:30:00}
  - scan: {table: calllog}
    expect:
      values: [20190315033000, 20190315033000]
