"""Pack the termdeck that is running as a wheel, however it was installed. It blocks.

The name on PyPI is someone else's, and another machine may not reach the repository or the file
that this one came from.
"""

import base64
import hashlib
import io
import stat
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from termdeck import __version__
from termdeck.core.control import installation
from termdeck.core.errors import TermdeckError

_FORMAT = "Wheel-Version: 1.0\nGenerator: termdeck\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Wheel(NamedTuple):
    name: str
    content: bytes
    requirements: list[str]


def own_wheel() -> Wheel:
    try:
        installed = metadata.distribution("termdeck")
    except metadata.PackageNotFoundError:
        raise TermdeckError("this termdeck was never installed, so it cannot be copied") from None
    stem = f"termdeck-{__version__}"
    requirements = [one for one in installed.requires or () if "extra ==" not in one]
    described = [
        *("Metadata-Version: 2.1", "Name: termdeck", f"Version: {__version__}"),
        f"Requires-Python: {installed.metadata['Requires-Python']}",
        *(f"Requires-Dist: {one}" for one in requirements),
    ]
    notes = {
        "METADATA": "\n".join([*described, ""]),
        "WHEEL": _FORMAT,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }
    packed, record = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w") as archive:

        def add(name: str, content: bytes, runs: bool = False) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if runs else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            record.append(f"{name},sha256={digest.decode()},{len(content)}\n")

        for name, file in (*_package_files(), *_manuals(installed, stem)):
            add(name, file.read_bytes(), bool(file.stat().st_mode & stat.S_IXUSR))
        for name, text in notes.items():
            add(f"{stem}.dist-info/{name}", text.encode())
        itself = f"{stem}.dist-info/RECORD"
        add(itself, "".join([*record, f"{itself},,\n"]).encode())
    return Wheel(f"{stem}-py3-none-any.whl", packed.getvalue(), requirements)


def _package_files() -> Iterator[tuple[str, Path]]:
    package = Path(installation())
    folders = {"termdeck": package}
    if not (package / "themes").is_dir():  # A checkout has them beside the package.
        folders["termdeck/themes"] = package.parent / "themes"
    for name, folder in folders.items():
        for file in sorted(folder.rglob("*")):
            inside = file.relative_to(folder)
            is_stray = any(part == "__pycache__" or part[0] == "." for part in inside.parts)
            if file.is_file() and not is_stray:
                yield f"{name}/{inside}", file


def _manuals(installed: metadata.Distribution, stem: str) -> Iterator[tuple[str, Path]]:
    for file in installed.files or ():
        _, found, page = str(file).partition("share/man/")
        if found and (path := Path(file.locate())).is_file():
            yield f"{stem}.data/data/share/man/{page}", path
