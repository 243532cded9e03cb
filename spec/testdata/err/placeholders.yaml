vars:
  mapping: {a: ${n}}
  list: [a, é${n}]
  conditional: ${true ? 1 : 2}
  double: "${upper("a")}"
  single: '${upper('a')}'
  valid: '${upper("a")}'
