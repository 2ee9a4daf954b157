"""Changed files beside a list: what they are, and then each one's diff."""

from collections.abc import Iterator, Sequence

from termdeck.core.text import plural
from termdeck.ui import session_spans as who
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.spans import Line, cells, fit
from termdeck.ui.views.diff_file import DiffFile

_MOST_NAMED = 8


def changes_lines(files: Sequence[DiffFile], width: int, empty: str) -> Iterator[Line]:
    """Slow, so read it in a thread. A file's patch is read only when its turn comes."""
    if not files:
        yield [("muted", empty)]
        return
    if len(files) > 1:
        total = who.line_counts(sum(f.added for f in files), sum(f.removed for f in files))
        yield [("muted", f"{plural(len(files), 'file')}  "), *total]
        named = files[:_MOST_NAMED]
        columns = min(max(cells(file.name) for file in named), width * 2 // 3)
        for file in named:
            yield [("text", "  "), *fit([("text", file.name)], columns), *_counts(file)]
        if more := len(files) - len(named):
            yield [("muted", f"  … and {more:,} more")]
    for file in files:
        if len(files) > 1:
            yield []
        yield fit([("strong", file.name), *_counts(file), ("text", " ")], width, ("border", "─"))
        yield from diff_lines(file.patch(), width, names=False)


def _counts(file: DiffFile) -> Line:
    status: Line = [] if file.status == "modified" else [("muted", file.status)]
    return [("text", "  "), *who.joined(who.line_counts(file.added, file.removed), status)]
