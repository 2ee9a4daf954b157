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
