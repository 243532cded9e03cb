name: schema
description: The microblog's tables, and the fixtures of its JUnit test.

tables:
  tmblog:
    families: [f1]
    rowkey: ${author}_${millis}
    cells:
      f1:cont: ${text}
  tfocus:
    families: [f1]
    rowkey: ${follower}
    cells:
      f1:${followee}: ${followee}
  tfans:
    families: [f1]
    rowkey: ${followee}
    cells:
      f1:${follower}: ${follower}
  trcvbox:
    families: [f1]

steps:
  - for: {table: [tfocus, tfans]}
    load:
      table: ${table}
      from:
        - {follower: xiaoming, followee: xiaohong}
        - {follower: xiaoming, followee: xiaoqiang}
  - get: {table: tfans, row: xiaohong}
    expect:
      rows:
        xiaohong: {f1:xiaoming: xiaoming}
