# Not imported: put, first on line 16.
tables:
  # Not imported: the ENCRYPTION_KEY of family k, which is a secret
  app:users:
    families:
      k:
        config:
          ENCRYPTION: AES
      p:
        ttl: 7d
        compression: SNAPPY
    config:
      DURABILITY: SKIP_WAL
      'coprocessor$1': '|com.example.Audit||'
    splits: [g, n, t]
  odd:
    families: [007, a b, 'no']
    splits:
      - \x00
      - ' #'
      - '$$${y}'
      - '$${x}'
      - 1.0
      - \x5Cx41
      - 'a: b'
      - 'it''s'
      - '~'
  # Not imported: SPLITS => ['a'] in family f, where the shell ignores it
  flat:
    families:
      f:
        versions: 2
