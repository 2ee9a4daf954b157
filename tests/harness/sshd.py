"""Another machine behind a real sshd, which listens on loopback in a network of its own.

It has its own accounts too. The `ssh` that the test puts on PATH enters that network, and reads
the test's config, so nothing of the real user's is used. It needs Linux and root.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import suppress

import psutil

from tests.harness.machines import OtherMachine
from tests.harness.product import PROGRAM
from tests.harness.waiting import until

PASSWORD = "open-sesame"
_START = """
set -e; PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
mount -t tmpfs none /run; mkdir /run/sshd
mount --bind passwd /etc/passwd
exec "$(command -v sshd)" -D -f "$PWD/sshd_config" -E "$PWD/log"
"""


def _output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class SshMachine(OtherMachine):
    """Its accounts are `keyed`, which takes the key `self.key`, and `asked`, which asks."""

    def __init__(self, root, monkeypatch, shell="sh"):
        super().__init__("lab", root)
        self.etc, self.key = root / "etc", root / "etc" / "key"
        self.etc.mkdir()
        (self.home / ".profile").unlink()
        for key in (self.key, self.etc / "host"):
            _output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        hashed = _output("openssl", "passwd", "-6", PASSWORD)
        account = f"{hashed}:0:0::{self.home}:{shutil.which(shell)}"
        (self.etc / "passwd").write_text(
            f"keyed:{account}\nasked:{account}\nsshd:*:99:99::/run/sshd:/bin/false\n"
        )
        folders = " ".join(f"{name}={one}" for name, one in self.env.items() if "XDG" in name)
        (self.etc / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1\nHostKey {self.etc}/host\nPidFile none\nUsePAM no\n"
            f"StrictModes no\nPermitRootLogin yes\nLogLevel VERBOSE\nAcceptEnv *\n"
            f"AuthorizedKeysFile {self.key}.pub\nSetEnv {folders} PIP_NO_INDEX=1\n"
            "KbdInteractiveAuthentication no\n"
            "Match User asked\nPubkeyAuthentication no\n"
            "Match User keyed\nPasswordAuthentication no\n"
        )
        self._sshd = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-c", _START], cwd=self.etc
        )
        until(lambda: "Server listening" in self.sshd_log or self._sshd.poll())
        assert self._sshd.poll() is None, "sshd did not start; it needs root"
        self.in_network = ["nsenter", f"--net=/proc/{self._sshd.pid}/ns/net"]
        self.trust_host_key()
        self.configure_ssh(f"IdentityFile {self.key}")
        wrapper = root / "bin" / "ssh"
        wrapper.parent.mkdir()
        real = shlex.join([*self.in_network, shutil.which("ssh"), "-F", f"{self.etc}/config"])
        wrapper.write_text(f'#!/bin/sh\nexec {real} "$@"\n')
        wrapper.chmod(0o755)
        monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
        monkeypatch.delenv("SSH_ASKPASS", raising=False)

    def configure_ssh(self, text):
        (self.etc / "config").write_text(
            f"{text}\nHost *\nHostName 127.0.0.1\nUser keyed\nIdentityFile {self.etc}/none\n"
            f"UserKnownHostsFile {self.etc}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
        )

    def trust_host_key(self, trusted=True):
        line = f"127.0.0.1 {(self.etc / 'host.pub').read_text()}"
        (self.etc / "known_hosts").write_text(line if trusted else "")

    def put_termdeck(self, folder=".local/bin"):
        (self.home / folder).mkdir(parents=True)
        (self.home / folder / "termdeck").symlink_to(PROGRAM)

    @property
    def sshd_log(self):
        return (self.etc / "log").read_text() if (self.etc / "log").exists() else ""

    @property
    def logins(self):
        return len(re.findall("Accepted (?:publickey|password)", self.sshd_log))

    @property
    def tries(self):
        return self.sshd_log.count("Connection from ")

    def connections(self):
        return psutil.Process(self._sshd.pid).children()

    def freeze(self):
        """The connections that there are fall silent, as after a change of network."""
        self._signal(signal.SIGSTOP)

    def drop_connections(self):
        self._signal(signal.SIGKILL)

    def _signal(self, number):
        for one in psutil.Process(self._sshd.pid).children(recursive=True):
            with suppress(psutil.Error):
                if one.name().startswith("sshd"):
                    one.send_signal(number)

    def clean_up(self):
        self.drop_connections()
        self._sshd.kill()
        self._sshd.wait()
        super().clean_up()
