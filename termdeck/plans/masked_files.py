"""Mask the secrets in files of a run's folder that were written whole. Every call blocks."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from termdeck.core.files import replace_file
from termdeck.core.secrets import masked, masked_json


def mask_hand_offs(folder: Path) -> None:
    """Workers need their prompts and commands whole, so call this once the run is at rest."""
    _rewrite(folder.rglob("*.prompt.md"), masked)
    _rewrite(folder.rglob("command.json"), _masked_document)


def mask_records(folder: Path) -> None:
    """For a run that was recorded before secrets were masked. What its programs printed stays."""
    _rewrite([folder / "summary.md"], masked)
    _rewrite([folder / "request.json"], _masked_document)
    _rewrite([folder / "events.jsonl"], _by_line(_masked_event))
    transcripts = [*folder.glob("transcript.*.txt"), *folder.rglob("output.txt")]
    _rewrite(transcripts, _by_line(lambda line: masked(line) if line.startswith("── ") else line))


def _rewrite(files: Iterable[Path], change: Callable[[str], str]) -> None:
    for path in files:
        # A worker may have left a link or a pipe here, and a crash half a file.
        with suppress(OSError, ValueError):
            if path.is_file() and not path.is_symlink():
                text = path.read_bytes().decode(errors="surrogateescape")
                if (changed := change(text)) != text:
                    replace_file(path, changed.encode(errors="surrogateescape"))


def _by_line(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: "\n".join(map(change, text.split("\n")))


def _masked_document(text: str) -> str:
    stored = json.loads(text)
    return text if (clean := masked_json(stored)) == stored else json.dumps(clean, indent=2) + "\n"


def _masked_event(line: str) -> str:
    try:
        return json.dumps(masked_json(json.loads(line)))
    except ValueError:
        return masked(line)
