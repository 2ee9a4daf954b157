"""One workspace's private git directory: its objects, and git set up to copy bytes unchanged."""

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from termdeck.checkpoints.errors import CheckpointError
from termdeck.checkpoints.limits import MEBIBYTE
from termdeck.core.dataclass import dataclass
from termdeck.core.files import replace_file
from termdeck.core.paths import Paths, private_folder
from termdeck.workspace.git import Git

DIFF_BYTES = 2 * MEBIBYTE
"""A larger file is named in a diff, and its lines are not counted."""

_SETTINGS = (
    "core.attributesFile=/dev/null",
    "core.excludesFile=/dev/null",
    "core.fileMode=true",
    "core.sharedRepository=0600",  # Some copies are of files such as .env.
    "core.protectNTFS=false",
    "core.protectHFS=false",
    "core.compression=1",
    # After a power cut git takes an empty object file for a good one, and never writes it again.
    "core.fsync=objects,pack-metadata",
    "index.version=4",
)
# info/attributes outranks every .gitattributes in the workspace.
_ATTRIBUTES = b"* -text -ident !eol !crlf !filter !working-tree-encoding !diff !merge\n"


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class ObjectStore:
    root: Path
    folder: Path

    @classmethod
    def of(cls, paths: Paths, root: Path) -> "ObjectStore":
        return cls(root, paths.checkpoints / hashlib.sha256(os.fsencode(root)).hexdigest()[:24])

    def create(self) -> None:
        if (self.folder / "HEAD").exists():
            return
        for name in ("objects", "refs", "info"):
            private_folder(self.folder / name)
        replace_file(self.folder / "info/attributes", _ATTRIBUTES, durable=True)
        replace_file(self.folder / "HEAD", b"ref: refs/heads/none\n", durable=True)

    def git(self, *settings: str, work_tree: Path | None = None, index: Path | None = None) -> Git:
        environment = {
            "GIT_DIR": str(self.folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_ATTR_NOSYSTEM": "1",
        }
        if work_tree:
            environment["GIT_WORK_TREE"] = str(work_tree)
        if index:
            environment["GIT_INDEX_FILE"] = str(index)
        return Git(work_tree or self.folder, environment, (*_SETTINGS, *settings))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with TemporaryDirectory(dir=private_folder(self.folder / "scratch")) as folder:
            yield Path(folder)

    def write(self, content: bytes) -> str:
        return self.git().line("hash-object", "-w", "--no-filters", "--stdin", stdin=content)

    def read(self, name: str) -> bytes:
        [content] = self.read_each([name])
        return content

    def read_each(self, names: Collection[str]) -> Iterator[bytes]:
        """The objects' contents, holding one in memory at a time."""
        with self.git().start("cat-file", "--batch") as running:
            ask, answer = running.process.stdin, running.process.stdout
            assert ask and answer
            for name in names:
                os.write(ask.fileno(), f"{name}\n".encode())
                header = answer.readline().split()
                content = answer.read(int(header[2])) if len(header) == 3 else b""
                if len(header) != 3 or answer.read(1) != b"\n":
                    raise self._lacks(name)
                yield content

    def sizes(self, names: Collection[str]) -> list[int]:
        if not names:
            return []
        asked = "".join(f"{name}\n" for name in names).encode()
        lines = self.git().line("cat-file", "--batch-check=%(objectsize)", stdin=asked).split("\n")
        for name, line in zip(names, lines, strict=True):
            if not line.isdigit():
                raise self._lacks(name)
        return [int(line) for line in lines]

    def _lacks(self, name: str) -> CheckpointError:
        return CheckpointError(
            f"the copy {name[:12]} was pruned from {self.folder} or is damaged; "
            "choose another checkpoint"
        )
