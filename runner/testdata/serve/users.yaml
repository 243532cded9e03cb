tables:
  users:
    families: [d]
steps:
  - put: {table: users, row: ann, cells: {d:city: Oslo}}
