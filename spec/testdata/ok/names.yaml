description: Fields shadow bindings, and bindings shadow vars.
vars: {x: var, y: var, z: var}
data:
  named: {fields: {seen: '${y}'}}
  people: [{name: a, count: 1, date: d, type: t}, {name: b}]
functions:
  own: {return: '${y}'}
steps:
  - let: {x: binding, y: binding}
  - for:
      r: {fields: {x: field, all: '${x} ${y} ${z}'}}
    assert: r.all == "field binding var"
  - assert: named[0].seen == "var" && own() == "var"
  - for:
      p: {from: people, where: count == nil && date == nil && type == nil}
    assert: p.name == "b"
