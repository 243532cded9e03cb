name: filter-is-no-range
description: >-
  A filter on the key without a start row reads the table from its beginning. Since HBase 2.5.11 and
  2.6.2, PrefixFilter then skips ahead, but only inside each region; RowFilter reads every row.
tags: [pitfall]
tables:
  calllog:
    families: [cf]
    splits: [15800000003, 15800000006]
    rowkey: ${phone}_${padLeft(i, 3, "0")}
    cells:
      cf:type: 0
steps:
  - load:
      table: calllog
      from: {for: {phone: 15800000000..15800000009}, repeat: 100}
  - name: PrefixFilter opens all three regions, and reads the first row of each
    scan: {table: calllog, filter: "PrefixFilter('15800000009')"}
    expect:
      count: 100
      that: result.scanned == 103 || result.scanned == 1000   # 1000 on older versions
  - name: With RowFilter, 100 rows cost all 1,000
    scan: {table: calllog, filter: "RowFilter(=, 'binaryprefix:15800000009')"}
    expect:
      count: 100
      that: result.scanned == 1000
  - name: The fix is a key range
    scan: {table: calllog, prefix: {phone: 15800000009}}
    expect:
      count: 100
      that: result.scanned == 100
