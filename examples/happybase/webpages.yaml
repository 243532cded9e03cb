name: python-webpages
description: Runs webpages.py on the records of the web pages model, and checks its rows, results and requests.
include: [../../scenarios/webpages.yaml]
vars: {python: python3}

data:
  pages:
    from: concat(demo, crawl)
    select: {url: '${url}', html: '${html}'}

steps:
  - exec:
      command: ['${python}', webpages.py, '${table("webpages")}', save]
      stdin: pages
  - name: Each page is stored under its reversed URL
    scan: {table: webpages}
    expect: {records: pages}

  - name: A domain includes its subdomains and excludes similar names
    exec:
      command: ['${python}', webpages.py, '${table("webpages")}', find]
      stdin: [a.com]
      output: jsonl
    expect:
      values:
        - {domain: a.com, row: com.a, html: <p>a</p>}
        - {domain: a.com, row: com.a.www, html: <p>www</p>}
        - {domain: a.com, row: com.a/about, html: <p>about</p>}

  - name: Every domain has only its own pages
    exec:
      command: ['${python}', webpages.py, '${table("webpages")}', find]
      stdin: {from: sites, select: '${domain}'}
      output: jsonl
    as: found
    expect:
      match: unordered
      values:
        from: crawl
        select: {domain: '${domain}', row: '${reverseURL(url)}', html: '${html}'}
  - name: A domain needs one get and one scan
    if: supports("result.requests")
    assert: len(found.requests) == 2 * len(sites) && none(found.requests, .full_scan)
