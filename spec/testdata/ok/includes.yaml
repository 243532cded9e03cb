description: A library that is included twice is merged once, and the including file's var overrides its var.
include: [../lib/users.yaml, ../lib/base.yaml]
vars: {size: 2}
steps:
  - assert: map(users, .name) == ["user-0", "user-1"]
