include: [tables.yaml]
steps:
  - scan: {table: audited_copy}
    expect: {same_as: {table: audited}, count: {{.Rows}}}
