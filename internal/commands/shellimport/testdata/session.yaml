tables:
  imp:b:
    families:
      é f:
        ttl: 26h
        config:
          BLOCKCACHE: 'false'
          COMPRESSION_COMPACT: GZ
          IS_MOB: 'true'
          MOB_COMPACT_PARTITION_POLICY: WEEKLY
          NEW_VERSION_BEHAVIOR: 'true'
          STORAGE_POLICY: HOT
          hbase.hstore.blockingStoreFiles: 10
          note: 'it''s a\x5Cb\x09"x" \xC3\xA9'
    config:
      MAX_FILESIZE: 10737418240
      a.b: c
    splits: [33333333, 66666666]
  imp:c:
    families:
      f:
        versions: 4
      g: {}
    splits: [\x10b, 0a, zz]
