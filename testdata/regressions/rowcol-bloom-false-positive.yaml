name: rowcol-bloom-false-positive
description: A ROWCOL bloom filter false positive on the start row reduces the scanned row count by one.
tables:
  t:
    families:
      g: {bloomfilter: ROWCOL}
steps:
  - put: {table: t, row: 'abc', cells: {'g:': 'Xy'}, timestamp: 1}
  - put: {table: t, row: 'rowkey-0001', cells: {'g:': '\xC3\xA9'}, timestamp: 5}
  - flush: t
  - scan: {table: t, start: 'a\x7F', columns: ['g:']}
    expect: {rows: {'rowkey-0001': {'g:': {5: '\xC3\xA9'}}}, that: result.scanned == 1}
