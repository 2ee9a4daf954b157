"""Open a bundle that anyone may have made. Only a name like a log's is ever used as a path."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termdeck.admin.bundles.manifest import (
    BYTE_LIMIT,
    MANIFEST,
    MANIFEST_LIMIT,
    TRANSCRIPT,
    BundleManifest,
    read_manifest,
)
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

_LINE_LIMIT = 64 << 20
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Bundle:
    manifest: BundleManifest
    archive: zipfile.ZipFile

    def lines(self, number: int, name: str) -> Iterator[bytes]:
        """A longer line than the limit comes in parts."""
        with self.archive.open(f"{number}/{name}") as member:
            yield from iter(lambda: member.readline(_LINE_LIMIT), b"")


@contextmanager
def opened_bundle(path: Path) -> Iterator[Bundle]:
    """All of it has been checked before any of it is given."""
    if not path.is_file():
        raise TermdeckError(f"there is no file {path}; `termdeck bundle export` makes a bundle")
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = _checked(archive)
        except (TermdeckError, OSError, *_UNREADABLE) as error:
            cause = one_line(str(error), 300)
            raise TermdeckError(f"{path} is no usable bundle ({cause}); export it again") from error
        yield Bundle(manifest, archive)


def _checked(archive: zipfile.ZipFile) -> BundleManifest:
    members = archive.infolist()
    # zipfile gives no more of a member than this declares.
    if sum(member.file_size for member in members) > BYTE_LIMIT:
        raise ValueError(f"it unpacks to over {BYTE_LIMIT >> 30} GB")
    if any(member.compress_type not in _METHODS for member in members):
        raise ValueError("it is compressed in an unknown way")
    if archive.getinfo(MANIFEST).file_size > MANIFEST_LIMIT:
        raise ValueError(f"its manifest is over {MANIFEST_LIMIT >> 20} MB")
    with archive.open(MANIFEST) as member:
        manifest = read_manifest(member.read(MANIFEST_LIMIT))
    expected = [
        f"{number}/{name}"
        for number, session in enumerate(manifest.sessions)
        for name in (TRANSCRIPT, *session.logs, *session.parts)
    ]
    if sorted([MANIFEST, *expected]) != sorted(archive.namelist()):
        raise ValueError("its files are not those that its manifest lists")
    if damaged := archive.testzip():
        raise ValueError(f"{damaged} is damaged")
    return manifest
