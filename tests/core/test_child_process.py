import os
import pickle
import subprocess
import sys


def test_a_child_whose_server_has_stopped_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "termdeck.core.child_process"]
    with open(writer, "wb") as gone:
        done = subprocess.run(
            command, input=pickle.dumps(os.getpid), stdout=gone, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_child_whose_server_died_before_the_call_ends_quietly():
    command = [sys.executable, "-m", "termdeck.core.child_process"]
    for sent in (b"", pickle.dumps(os.getpid)[:-5]):
        assert subprocess.run(command, input=sent, capture_output=True).stderr == b""
