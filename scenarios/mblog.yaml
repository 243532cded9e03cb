name: mblog
description: A microblog that fans each post out to its readers' inboxes as it is written.
tags: [model]
vars: {users: 20, follows_each: 3, posts_each: 4}

tables:
  tmblog:
    families: [f1, f2]
    rowkey: ${uid}_${at}
    cells:
      f1:cont: ${text}
  tfocus:
    families: [f1, f2]
    rowkey: ${uid}
    cells:
      f1:${who}: ${who}
  tfans:
    families: [f1, f2]
    rowkey: ${who}
    cells:
      f1:${uid}: ${uid}
  trcvbox:
    families: [f1, f2]

ops:
  follow:
    args: [uid, who]
    steps:
      - put: {table: tfocus, record: &edge {uid: '${uid}', who: '${who}'}}
      - put: {table: tfans, record: *edge}
  publish:
    args: [uid, text, at]
    steps:
      - let:
          post: '${rowkey("tmblog", {uid: uid, at: at})}'
      - put: {table: tmblog, record: {uid: '${uid}', at: '${at}', text: '${text}'}}
      - get: {table: tfans, row: '${uid}'}
        as: fans
      - for: {fan: fans.values}
        put: {table: trcvbox, row: '${fan}', cells: {'f1:${post}': '${post}'}}
  timeline:
    args: [uid]
    steps:
      - get: {table: trcvbox, row: '${uid}'}
        as: inbox
      - get: {table: tmblog, row: '${inbox.values}'}
        as: found
    return: '${map(found.rows, split(.row, "_")[0] + ": " + .cells["f1:cont"])}'

data:
  people:
    repeat: ${users}
    fields:
      uid: ${letters(6)}
    unique: [uid]
  follows:
    from: people
    repeat: ${follows_each}
    fields:
      who: ${pick(people).uid}
    unique: [uid, who]
  posts:
    from: people
    repeat: ${posts_each}
    fields:
      at: ${millis(randTime("2019-01-01", "2020-01-01", "1s"))}
      text: ${fake("sentence")}
    unique: [uid, at]

steps:
  - name: Who follows whom
    for:
      f:
        - {uid: xiaoming, who: xiaohong}
        - {uid: xiaoming, who: xiaoqiang}
        - {uid: xiaoming, who: xiaozhang}
        - {uid: x1, who: xiaoming}
        - {uid: x2, who: xiaoming}
        - {uid: x3, who: xiaoming}
    call: {op: follow, with: '${f}'}
  - name: Five posts
    for:
      p:
        - {uid: xiaoming, at: 1551398401000, text: 今天天气不错}
        - {uid: xiaohong, at: 1551398402000, text: 早上好}
        - {uid: xiaoqiang, at: 1551398403000, text: first snow}
        - {uid: xiaohong, at: 1551398404000, text: 晚安}
        - {uid: xiaoming, at: 1551398405000, text: off to work}
    call: {op: publish, with: '${p}'}

  - name: An inbox contains the keys of posts
    get: {table: trcvbox, row: x1}
    expect:
      rows:
        x1:
          f1:xiaoming_1551398401000: xiaoming_1551398401000
          f1:xiaoming_1551398405000: xiaoming_1551398405000
  - name: A timeline is sorted by author and then by time, like its qualifiers
    call: {op: timeline, with: {uid: xiaoming}}
    expect:
      values: ['xiaohong: 早上好', 'xiaohong: 晚安', 'xiaoqiang: first snow']
  - call: {op: timeline, with: {uid: x1}}
    expect:
      values: ['xiaoming: 今天天气不错', 'xiaoming: off to work']

  - name: A late follower gets no earlier posts
    steps:
      - call: {op: follow, with: {uid: x4, who: xiaohong}}
      - call: {op: publish, with: {uid: xiaohong, at: 1551398406000, text: welcome}}
      - call: {op: timeline, with: {uid: x4}}
        expect:
          values: ['xiaohong: welcome']
  - name: A user without fans or an inbox is valid
    steps:
      - call: {op: publish, with: {uid: x5, at: 1551398407000, text: anyone there}}
      - call: {op: timeline, with: {uid: x5}}
        expect:
          values: []

  - load: {table: tfocus, from: follows}
  - load: {table: tfans, from: follows}
  - name: Everyone publishes
    for: {p: posts}
    call: {op: publish, with: '${p}'}
  - name: Every timeline has the posts of those followed
    for: {u: people}
    call: {op: timeline, with: {uid: '${u.uid}'}}
    expect:
      values:
        from: {from: follows, where: uid == u.uid}
        for:
          post: {from: posts, where: uid == who}
        order: [who, post.at]
        select: '${who}: ${post.text}'
