# Two workers see that a name is free, and both register it.
tables:
  t: {families: [d]}
ops:
  register:
    args: [user]
    steps:
      - {get: {table: t, row: name}, as: r}
      - {if: r.count == 0, put: {table: t, row: name, cells: {'d:${user}': 1}}}
steps:
  - {for: {user: [a, b]}, workers: 2, call: {op: register, with: {user: '${user}'}}}
  - {get: {table: t, row: name}, expect: {that: len(result.values) == 1}}
