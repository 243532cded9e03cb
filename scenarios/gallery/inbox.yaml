name: inbox
description: >-
  Search in an inbox, with a row for each user, a column for each word, a version for each message
  and the word's position as the value. It is the index of Facebook's inbox search, as Lars George's
  "HBase: The Definitive Guide" describes it.
tags: [gallery]
vars: {users: 20, messages_each: 50, vocabulary: 40}

tables:
  index:
    families:
      w: {versions: '${MaxInt32}'}
    rowkey: ${user}
    # Versions are returned in descending order, so the newest messages need no sort.
    timestamp: ${id}
    cells:
      w:${word}: ${i32(position)}

data:
  demo:
    - {user: ann, id: 1, text: hello world}
    - {user: ann, id: 2, text: help is here}
    - {user: bob, id: 3, text: hello ann}
    - {user: ann, id: 4, text: well hello hello}
  people:
    repeat: ${users}
    fields:
      user: ${letters(8)}
    unique: [user]
  mail:
    from: people
    repeat: ${messages_each}
    fields:
      id: ${100 + i}
      text: ${join(map(1..6, "w" + string(zipf(vocabulary))), " ")}
  postings:
    from: concat(demo, mail)
    for: {word: uniq(tokens(text))}
    fields:
      position: '${findIndex(tokens(text), # == word)}'

steps:
  - load: {table: index, from: postings}

  - name: A word's versions are the ids of its messages, newest first
    get: {table: index, row: ann, columns: [w:hello], versions: 10}
    expect:
      rows:
        ann:
          w:hello: {4: \x00\x00\x00\x01, 1: \x00\x00\x00\x00}
  - name: Typing "hel" finds the newest message of each word
    get: {table: index, row: ann, filter: "ColumnPrefixFilter('hel')"}
    expect:
      rows:
        ann:
          w:hello: {4: \x00\x00\x00\x01}
          w:help: {2: \x00\x00\x00\x00}

  - name: The page of five hits before message 130
    for: {u: people}
    get: {table: index, row: '${u.user}', columns: [w:w0], versions: 5, time_range: [0, 130]}
    expect:
      records: {from: postings, where: user == u.user && word == "w0" && id < 130}

  - name: Deleting a message removes one version from each of its words
    delete: {table: index, row: ann, columns: [w:well, w:hello], version: 4}
  - get: {table: index, row: ann, columns: [w:well, w:hello], versions: 10}
    expect:
      rows:
        ann:
          w:hello: {1: \x00\x00\x00\x00}
