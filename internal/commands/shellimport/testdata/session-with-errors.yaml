# Not imported: the command on line 19, which failed in the shell.
# Not imported: the command on line 23, which failed in the shell.
tables:
  # The HBase shell misreads the split point \x80 as specified; in the shell, use single quotes and uppercase \xNN.
  imp:a:
    families: [f]
    splits: [\x01\x0A, 4, A\x1B, \x5CxZZ, a\x5Cb, \x80, \x90\xAB, é]
