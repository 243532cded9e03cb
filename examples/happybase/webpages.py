"""Stores web pages by reversed URL, so that a domain and its subdomains are adjacent."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple
from urllib.parse import urlsplit

import happybase

CONTENTS_COLUMN = b"contents:"


class Page(NamedTuple):
    url: str
    html: str


def build_row_key(url: str) -> bytes:
    """Converts http://www.b.com/foo to com.b.www/foo. The scheme is optional."""
    parts = urlsplit(url if "://" in url else f"//{url}")
    if not parts.hostname:
        raise ValueError(f"url {url!r} has no host name")
    host = ".".join(reversed(parts.hostname.split(".")))
    path = f"{parts.path or '/'}?{parts.query}" if parts.query else parts.path
    return (host if path == "/" else host + path).encode()


def save_pages(table: happybase.Table, pages: Iterable[Page]) -> None:
    with table.batch(batch_size=500) as batch:
        for page in pages:
            batch.put(build_row_key(page.url), {CONTENTS_COLUMN: page.html.encode()})


def find_pages(table: happybase.Table, domain: str) -> Iterator[tuple[bytes, bytes]]:
    """Yields the row key and the HTML of each page of domain and its subdomains."""
    key = build_row_key(domain)
    if home_page := table.row(key):
        yield key, home_page[CONTENTS_COLUMN]
    # "." and "/" are the two bytes before "0". A prefix scan of com.a would also return com.ab.
    for row_key, cells in table.scan(row_start=key + b".", row_stop=key + b"0"):
        yield row_key, cells[CONTENTS_COLUMN]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument(
        "command",
        choices=["save", "find"],
        help="save reads pages from stdin as JSON Lines; find reads one domain per line",
    )
    arguments = parser.parse_args()

    host, _, port = os.environ["HBRUN_THRIFT"].rpartition(":")
    with closing(happybase.Connection(host, int(port))) as connection:
        table = connection.table(arguments.table)
        if arguments.command == "save":
            save_pages(table, (Page(**json.loads(line)) for line in sys.stdin))
            return
        for domain in map(str.strip, sys.stdin):
            for row_key, html in find_pages(table, domain):
                print(json.dumps({"domain": domain, "row": row_key.decode(), "html": html.decode()}))


if __name__ == "__main__":
    main()
