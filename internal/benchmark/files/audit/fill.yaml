include: [tables.yaml]
data:
  orders:
    repeat: {{.Rows}}
    fields:
      n: ${i}
      user: u${randInt(0, 99999)}
      at: ${randTime("2024-01-01", "2025-01-01")}
      cents: ${randInt(0, 100000)}
      quantity: ${randInt(1, 9)}
      status: ${pick(["open", "paid", "shipped"])}
steps:
  - for: {table: [audited, audited_copy]}
    steps:
      - load: {table: '${table}', from: orders}
        expect: {count: {{.Rows}}}
      - flush: ${table}
      - compact: ${table}
