# Enough records that they are generated while the scan runs.
tables:
  t: {families: [d], rowkey: 'k${i}', cells: {d:v: '${i}', d:updated: x}}
data:
  numbers: {repeat: 100000}
steps:
  - load: {table: t, from: numbers}
  - for: {match: [exact, contains]}
    workers: 1
    scan: {table: t}
    expect: {records: numbers, ignore: [d:updated], match: '${match}'}
