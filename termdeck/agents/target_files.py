"""The files that a request would write, and what it would do to them as they are now.

All of this reads files, so call it from a thread.
"""

from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs.tools import replacement_diff
from termdeck.agents.request import Request
from termdeck.core.dataclass import dataclass
from termdeck.core.decoding import NotText, decode

_MOST_BYTES_COMPARED = 1 << 20
_REPLACES = "This replaces the whole file."
_REPLACES_UNSEEN = "This replaces the whole file, whose present text is not shown."
_MAY_BE_LOST = "Approving may lose what was changed, so the diff begins by taking that back."


@dataclass(frozen=True)
class Target:
    stamp: tuple[int, ...] = ()
    """It differs after each write, and is empty while there is no file."""
    modified_at: float = 0
    text: str | None = ""
    """None when the file is too large, cannot be read, or is not text."""
    problem: str = ""
    """Why it is not text."""

    def differs_from(self, other: "Target") -> bool:
        """Saving a file with the text that it had changes nothing."""
        if self.text is None or other.text is None:
            return self.stamp != other.stamp
        return (self.text, bool(self.stamp)) != (other.text, bool(other.stamp))


Targets = dict[str, Target]


def read_targets(request: Request, folder: str, known: Targets | None = None) -> Targets:
    """A file is read only if it has been written since it was `known`."""
    return {path: _read(Path(folder, path), (known or {}).get(path)) for path in request.paths}


def _read(file: Path, known: Target | None) -> Target:
    try:
        status = file.stat()
    except (OSError, ValueError):
        return Target()
    if not file.is_file():
        return Target()
    stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if known and known.stamp == stamp:
        return known
    try:
        fits = status.st_size <= _MOST_BYTES_COMPARED
        text = decode(file.read_bytes(), file.name) if fits else None
    except NotText as error:
        return Target(stamp, status.st_mtime, None, str(error))
    except OSError:
        text = None
    return Target(stamp, status.st_mtime, text)


def against_files(request: Request, targets: Targets) -> Request:
    """Diff each file that the request overwrites against its text now, to show what is lost."""
    existing = {path: targets[path].text for path in request.contents if targets[path].stamp}
    if not existing:
        return request
    diff = "".join(
        replacement_diff(path, existing.get(path) or "", content)
        for path, content in request.contents.items()
    )
    if len(request.contents) < len(request.paths):
        diff += request.diff
    warning = _REPLACES_UNSEEN if None in existing.values() else _REPLACES
    if warning in request.detail:
        return replace(request, diff=diff)
    lines = [warning, *(targets[path].problem for path in existing), request.detail]
    return replace(request, diff=diff, detail="\n".join(filter(None, lines)).rstrip("\n"))


def after_change(request: Request, changed: list[str], then: Targets, now: Targets) -> Request:
    """The request after its files changed. It is incomplete: the agent never saw the change."""
    request = against_files(request, now)
    taken_back = "".join(
        replacement_diff(path, new, old)
        for path in changed
        if path not in request.contents
        and (new := now[path].text) is not None
        and (old := then[path].text) is not None
        and new != old
    )
    detail = f"{_MAY_BE_LOST}\n{request.detail}".rstrip("\n") if taken_back else request.detail
    diff = taken_back + request.diff
    return replace(request, complete=False, changed=tuple(changed), diff=diff, detail=detail)
