tables: {t: {families: [f]}}
steps:
  - put: {table: t, row: a, cells: {f:v: 1}, timestamp: 5, ttl: 1d, check: {column: f:v, absent: true}}
    expect: {value: true}
  - delete: {table: t, row: a, columns: [f:v], version: latest, check: {column: f:v, equals: 1}}
  - delete: {table: t, row: a, timestamp: 9, check: {filter: KeyOnlyFilter()}}
  - increment: {table: t, row: n, cells: {f:n: 1}}
    expect: {count: 1}
  - append: {table: t, row: n, cells: {g:n: x}}
    expect: {error: NoSuch}
  - steps: [{flush: t}, {compact: t}, {truncate: t}, {sleep: 1s}, {describe: t}]
