include: [tables.yaml]
steps:
  - scan: {table: audited}
    expect: {each: cents >= 0, count: {{.Rows}}}
