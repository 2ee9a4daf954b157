"""Remove what a closed session printed: its raw log and its screen."""

from pathlib import Path

from termdeck.core.errors import TermdeckError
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
