# Two equal tables. The key starts with 26 digits, which are the split keys of the other sections' tables.
tables:
  audited: &orders
    existing: true
    families: [info0]
    rowkey: ${padLeft(n, 26, "0")}${user}\x00${i64(MaxInt64 - millis(at))}
    timestamp: 1700000000000
    cells:
      info0:cents: ${cents}
      info0:quantity: ${i32(quantity)}
      info0:status: ${status}
  audited_copy: *orders
