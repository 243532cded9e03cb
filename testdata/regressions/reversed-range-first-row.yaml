name: reversed-range-first-row
description: A reversed MultiRowRangeFilter returns its first row if that equals a range's stop key, even if the range is empty.
tables:
  t:
    families:
      f: {}
steps:
  - put: {table: t, row: 'c1', cells: {'f:\x00': '\x00'}, timestamp: 4}
  - scan: {table: t, reversed: true, filter: 'MultiRowRangeFilter(''c1'', false, ''c1'', true)'}
    expect: {rows: {'c1': {'f:\x00': {4: '\x00'}}}, that: result.scanned == 1}
