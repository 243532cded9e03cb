name: refused-families
description: >-
  HBase 2 rejects min_versions above versions, and the compression BLOCK. The defaults here are
  valid; hbrun check reports the error for --var min_versions=1000 or --var compression=BLOCK.
tags: [pitfall]
vars: {min_versions: 0, compression: GZ}
tables:
  pages:
    families:
      contents: {versions: 1, min_versions: '${min_versions}', compression: '${compression}'}
steps:
  - describe: pages
    expect:
      match: contains
      value:
        families:
          contents: {versions: 1, min_versions: 0, compression: GZ}
