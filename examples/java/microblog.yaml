name: java-microblog
description: Runs MicroblogDao on generated users, and checks its tables and timelines.
include: [schema.yaml]
vars: {classpath: 'target/classes:target/lib/*'}

data:
  users:
    repeat: 20
    fields:
      user: ${letters(6)}
    unique: [user]
    select: {user: '${user}'}
  follows:
    from: users
    repeat: 3
    fields:
      followee: ${pick(users).user}
    unique: [user, followee]
    select: {follower: '${user}', followee: '${followee}'}
  posts:
    from: users
    repeat: 4
    fields:
      millis: ${millis(randTime("2019-01-01", "2020-01-01"))}
    unique: [user, millis]
    select: {author: '${user}', millis: '${millis}', text: '${pick(["早上好", "晚安"])} ${fake("sentence")}'}

steps:
  - exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.microblog.MicroblogCli, follow]
      stdin: follows
  - name: Both directions of each relation are stored
    for: {table: [tfocus, tfans]}
    scan: {table: '${table}'}
    expect: {records: follows}

  - exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.microblog.MicroblogCli, publish]
      stdin: posts
  - name: Every post is stored
    scan: {table: tmblog}
    expect: {records: posts}

  - name: Each timeline has the posts of the followees, by author and then by time
    exec:
      command: [java, '@jvm.options', -cp, '${run.conf}:${classpath}', example.microblog.MicroblogCli, timeline]
      stdin: {from: users, order: [user]}
      output: jsonl
    as: timelines
    expect:
      values:
        from: follows
        for:
          post: {from: posts, where: author == followee}
        order: [follower, followee, post.millis]
        select: {user: '${follower}', author: '${followee}', millis: '${post.millis}', text: '${post.text}'}
  - name: Timelines are read without scans
    if: supports("result.requests")
    assert: all(timelines.requests, .operation == "get")
