"""Adapts happybase's tests to pytest and points them at the server in HBRUN_THRIFT."""

import builtins
import os

import happybase.connection
import pytest

# The tests call nose's assert_raises without importing it.
builtins.assert_raises = pytest.raises

# The tests pass HAPPYBASE_PORT to the socket as a string, so set the library's defaults instead.
for name in [name for name in os.environ if name.startswith("HAPPYBASE_")]:
    del os.environ[name]
host, _, port = os.environ["HBRUN_THRIFT"].rpartition(":")
happybase.connection.DEFAULT_HOST = host
happybase.connection.DEFAULT_PORT = int(port)
