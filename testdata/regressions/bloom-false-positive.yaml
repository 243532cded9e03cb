name: bloom-false-positive
description: A bloom filter false positive on the start row reduces the scanned row count by one.
tables:
  t:
    families:
      f: {}
steps:
  - put: {table: t, row: '\xFF', cells: {'f:Q': '\x00\x00\x00\x00\x00\x00\x00\x00'}, timestamp: 1}
  - delete: {table: t, row: 'b1', columns: ['f'], timestamp: 6}
  - flush: t
  - scan: {table: t, start: 'c1', include_start: false, columns: ['f:b1']}
    expect: {rows: {}, that: result.scanned == 1}
