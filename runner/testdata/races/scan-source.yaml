# One step reads the table through a dataset, and then writes it.
tables:
  t: {families: [d]}
data:
  stored: {scan: {table: t}}
steps:
  - {repeat: 2, workers: 2, put: {table: t, row: 'id${len(stored)}', cells: {d:v: 1}}}
  - {scan: {table: t}, expect: {count: 2}}
