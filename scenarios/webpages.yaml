name: webpages
description: Pages by reversed URL, so that a domain and its subdomains are adjacent.
tags: [model]
vars: {domains: 20, pages_each: 50}

tables:
  webpages:
    families:
      contents: {versions: 1, compression: GZ}
    rowkey: ${reverseURL(url)}
    cells:
      'contents:': ${html}

ops:
  # "com.a" is followed by nothing, "/" or ".". "0" is the next byte, so "com.ab" is after the stop row.
  # A plain range would also include "com.a-b", since "-" sorts before ".".
  pages_of:
    args: [domain]
    steps:
      - get: {table: webpages, row: '${reverseURL(domain)}'}
        as: home
      - scan: {table: webpages, start: '${reverseURL(domain)}.', stop: '${reverseURL(domain)}0'}
        as: below
    return: ${concat(home.keys, below.keys)}

data:
  demo:
    - {url: 'http://www.a.com', html: <p>www</p>}
    - {url: 'http://a.com', html: <p>a</p>}
    - {url: 'http://a.com/about', html: <p>about</p>}
    - {url: 'http://ab.com', html: <p>a neighbour</p>}
    - {url: 'http://a-b.com', html: <p>another</p>}
    - {url: 'http://www.b.com/foo', html: <p>foo</p>}
    - {url: aaa.bbb.ccc.com.cn/foo1/foo2, html: <p>foo2</p>}
  sites:
    repeat: ${domains}
    fields:
      # Short names from a small alphabet, so that many are a prefix of another.
      domain: ${join(map(1..randInt(1, 2 + div(domains, 10)), pick(["x", "y", "z"])))}.org
    unique: [domain]
  crawl:
    from: sites
    repeat: ${pages_each}
    fields:
      url: http://${pick(["", "www.", "blog."])}${domain}/${letters(8)}
      html: <p>${fake("sentence")}</p>
    unique: [url]

steps:
  - name: The table is as declared
    describe: webpages
    expect:
      match: contains
      value:
        families:
          contents: {versions: 1, compression: GZ}

  - load: {table: webpages, from: demo}
  - name: Pages are sorted by reversed URL
    scan: {table: webpages}
    expect:
      rows:
        cn.com.ccc.bbb.aaa/foo1/foo2: {'contents:': <p>foo2</p>}
        com.a: {'contents:': <p>a</p>}
        com.a-b: {'contents:': <p>another</p>}
        com.a.www: {'contents:': <p>www</p>}
        com.a/about: {'contents:': <p>about</p>}
        com.ab: {'contents:': <p>a neighbour</p>}
        com.b.www/foo: {'contents:': <p>foo</p>}
  - name: A trailing slash does not change the key
    get: {table: webpages, row: {url: 'http://www.a.com/'}}
    expect:
      keys: [com.a.www]
  - name: A domain includes its subdomains and excludes similar names
    call: {op: pages_of, with: {domain: a.com}}
    expect:
      values: [com.a, com.a.www, com.a/about]

  - load: {table: webpages, from: crawl}
  - name: Every page is returned
    scan: {table: webpages, prefix: org.}
    expect:
      records: crawl
  - name: Every domain has only its own pages
    for: {site: sites}
    call: {op: pages_of, with: {domain: '${site.domain}'}}
    expect:
      match: unordered
      values: {from: crawl, where: domain == site.domain, select: '${reverseURL(url)}'}
