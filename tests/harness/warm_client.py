"""Stands in for `python -m MODULE`: a fork that `warm.py` makes does the work, on these streams."""

import _socket
import marshal
import os
import sys

connection = _socket.socket(_socket.AF_UNIX)
connection.connect(sys.argv[1])
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
connection.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
connection.sendall(marshal.dumps((sys.argv[2], sys.argv[3:], dict(os.environ))))
os._exit((connection.recv(1) or b"\x01")[0])
