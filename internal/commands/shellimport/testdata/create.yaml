tables:
  # The HBase shell misreads the split point \x80 as specified; in the shell, use single quotes and uppercase \xNN.
  shop:orders:
    families:
      d:
        versions: 3
        ttl: 1d
        compression: GZ
        bloomfilter: ROWCOL
      raw: {}
    splits: [4, \x80]
  events:
    families:
      e:
        versions: 5
        min_versions: 2
        ttl: 90s
        keep_deleted_cells: true
        data_block_encoding: FAST_DIFF
        blocksize: 16384
        in_memory: true
    splits: {hex: 3}
  uni:
    families: [f]
    splits: {uniform: 3}
