"""Real shells as an oracle. Their PATH holds only stubs, which just record their words."""

import os
import shutil
import subprocess

SHELLS = [path for name in ("bash", "dash", "zsh") if (path := shutil.which(name))]
BASH = shutil.which("bash")

_STUB = """#!/bin/sh
line=${0##*/}
for word; do line="$line\037$word"; done
printf '%s\036' "$line" >> '@LOG'
"""


class Oracle:
    def __init__(self, root, programs, real=()):
        """`real` are launchers such as `env`, which can find only the stubs."""
        self.folder, self._bin, self._log = root / "work", root / "bin", root / "ran"
        self.folder.mkdir()
        self._bin.mkdir()
        for name in programs:
            (self._bin / name).write_text(_STUB.replace("@LOG", str(self._log)))
            (self._bin / name).chmod(0o755)
        for name in real:
            (self._bin / name).symlink_to(shutil.which(name))

    def run(self, shell, command):
        """The words of each stub that ran, and the names of the files that appeared."""
        self._log.write_text("")
        subprocess.run(
            [shell, "-c", command],
            cwd=self.folder,
            env={"PATH": str(self._bin), "HOME": str(self.folder), "LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,  # Which also waits for what it put in the background.
            timeout=60,
        )
        files = os.listdir(self.folder)
        for name in files:
            (self.folder / name).unlink()
        records = self._log.read_bytes().decode(errors="replace").split("\x1e")[:-1]
        return [tuple(record.split("\x1f")) for record in records], files
