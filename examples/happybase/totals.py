"""The job under test: sums each customer's paid orders."""

import os
import struct
from collections import Counter

import happybase

LONG = struct.Struct(">q")  # as Java's Bytes.toBytes(long)

host, _, port = os.environ["HBRUN_THRIFT"].rpartition(":")
connection = happybase.Connection(host, int(port))
orders = connection.table(os.environ["HBRUN_TABLE_ORDERS"])
totals = connection.table(os.environ["HBRUN_TABLE_TOTALS"])

cents: Counter[bytes] = Counter()
for key, cells in orders.scan():
    if cells[b"d:status"] == b"paid":
        customer, _, _ = key.rpartition(b"_")
        cents[customer] += LONG.unpack(cells[b"d:cents"])[0]

with totals.batch() as batch:
    for customer, total in cents.items():
        batch.put(customer, {b"d:cents": LONG.pack(total)})

connection.close()
