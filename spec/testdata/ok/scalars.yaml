description: Scalars are stored with their literal spelling.
vars:
  typed: [42, -7, 0.85, 1.0, 1.0E7, true, 1.50, .5]
  text: [007, 01.50, 1e3, no, null, ~, 2019-03-01, 0x10, +1, -0, 5., 1_000, True, .inf, 12:30, 9223372036854775808, '42', !!str 42]
  bytes: ['\xFF', "\xff", \xFf, "\\xFF", "${'\xFF'}", '${"\xFF"}']
  literal: $${x} \x5Cx41 C:\dir
  folded: >-
    a ${1 +
    1}
  commented: a  # about ${x}, in a comment
tables:
  t: {families: [cf]}
steps:
  - assert: map(typed, type(#)) == ["int", "int", "float", "float", "float", "bool", "float", "float"]
  - assert: join(typed, " ") == "42 -7 0.85 1.0 1.0E7 true 1.50 .5"
  - assert: all(text, type(#) == "string")
  - assert: join(text[:7], " ") == "007 01.50 1e3 no null ~ 2019-03-01"
  - assert: all(bytes, hex(#) == "ff")
  - assert: literal == "$" + `{x} \x41 C:\dir`
  - assert: ${folded == "a 2" && commented == "a"}
  - put: {table: t, row: 007, cells: {cf:1.50: 1e3, 'cf:': null, "cf:\xFF": '', 'cf:${1 + 1}': '${nil}'}}
  - get: {table: t, row: 007}
    expect:
      rows:
        007: {'cf:': 'null', cf:1.50: '1e3', cf:\xff: ''}
  - get: {table: t, row: 007, columns: [cf:]}
    expect: {values: [null]}
