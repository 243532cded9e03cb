#!/usr/bin/env hbase shell
# The tables of a small service.
ns = 'app'
week = 7 * 24 * 3_600
create_namespace ns

disable "#{ns}:users" if exists "#{ns}:users"; drop "#{ns}:users" rescue nil
users = create "#{ns}:users",
  {NAME => 'p', TTL => week, COMPRESSION => 'snappy'}, # the profile
  {
    NAME => 'k',
    ENCRYPTION => 'aes', ENCRYPTION_KEY => 'open sesame',
  },
  SPLITS => %w[g n t], DURABILITY => 'SKIP_WAL'
alter "#{ns}:users", METHOD => 'table_att', 'coprocessor' => '|com.example.Audit||'
put "#{ns}:users", 'ann', 'p:n', Bytes.toBytes(1)

create('default:odd', ['no', '007', 'a b'], SPLITS => ['${x}', '$${y}', '\x5Cx41', "it's", ' #', '1.0', 'a: b', '\x00', '~'])
create 'flat', NAME => 'f', VERSIONS => 2, SPLITS => ['a']
exit
