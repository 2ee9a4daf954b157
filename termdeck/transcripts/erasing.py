"""Remove what a session printed: its raw log and its screen."""

from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.wire import HEADER
from termdeck.keeper import protocol
from termdeck.keeper.segments import segment_path, segments


def erase_output(folder: Path) -> bool:
    """Tells whether there was any. An empty segment stays, so offsets go on if it is resumed."""
    try:
        files = [path for path in folder.glob("*") if path.is_file() and path.stat().st_size]
        for first, last in segments(folder)[-1:]:
            segment_path(folder, first + last.stat().st_size).touch(mode=0o600)
        for path in files:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise TermdeckError(f"cannot remove the output in {folder}: {error.strerror}") from error
    return bool(files)


def blank_output(folder: Path, stop: int) -> None:
    """Erase up to the offset `stop`, while the keeper may go on writing.

    The segment with `stop` in it stays, and its output becomes NULs, which a terminal ignores.
    """
    try:
        found = segments(folder)
        first, current = next((one for one in reversed(found) if one[0] <= stop), (stop, None))
        kept = {path for start, path in found if start >= first}
        for path in {*folder.glob("*")} - kept:
            if path.is_file():
                path.unlink(missing_ok=True)
        if current and current.suffix == ".gz":
            current.unlink()
        elif current:
            with current.open("r+b") as file:
                while (
                    file.tell() < stop - first
                    and len(header := file.read(HEADER.size)) == HEADER.size
                ):
                    kind, length = HEADER.unpack(header)
                    if kind == protocol.OUTPUT:
                        file.write(bytes(length))
                    else:
                        file.seek(length, 1)
    except OSError as error:
        raise TermdeckError(f"cannot erase the output in {folder}: {error.strerror}") from error
