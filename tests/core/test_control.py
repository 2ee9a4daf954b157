import socket
from types import SimpleNamespace

from termdeck.core import control, stuck


def test_a_server_that_begins_to_listen_while_it_is_looked_at_is_reached(tmp_path, monkeypatch):
    address = tmp_path / "s"
    paths = SimpleNamespace(server_lock=tmp_path / "server.lock", server_socket=address)
    with socket.socket(socket.AF_UNIX) as server:

        def found_listening(_lock):
            server.bind(address.name)
            server.listen()
            return False

        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(control, "ANSWER_SECONDS", 0)
        monkeypatch.setattr(control, "is_locked", lambda _: True)
        monkeypatch.setattr(stuck, "may_be_starting", found_listening)
        with control.reach_server(paths, start=False) as connection:
            assert connection.getpeername() == address.name
