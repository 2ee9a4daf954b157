import os
import socket
import sys

import pytest

from termdeck.deck.listening_sockets import listening_sockets


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has sock_diag")
def test_only_a_socket_that_listens_is_listed():
    with socket.create_server(("127.0.0.1", 0)) as server:
        inode, address = os.fstat(server.fileno()).st_ino, server.getsockname()
        with socket.create_connection(address) as client:
            if (listed := listening_sockets()) is None:
                pytest.skip("this kernel does not list its sockets")
            assert listed[inode] == address[1]
            assert os.fstat(client.fileno()).st_ino not in listed
    assert inode not in listening_sockets()
