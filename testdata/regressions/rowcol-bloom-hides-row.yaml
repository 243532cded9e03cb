name: rowcol-bloom-hides-row
description: A scan of one row and column does not open a file that its ROWCOL bloom filter excludes.
tables:
  t:
    families:
      g: {bloomfilter: ROWCOL}
steps:
  - put: {table: t, row: '\xFF', cells: {'g:c': '\x00\x00\x00\x00\x00\x00\x00\x02'}}
  - flush: t
  - scan: {table: t, start: '\xFF', stop: '\xFF', include_stop: true, columns: ['g:']}
    expect: {rows: {}, that: result.scanned == 0}
