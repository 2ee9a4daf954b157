"""Search the files that are not ignored."""

from pathlib import Path

from termdeck.ralph.outcomes import ToolFailure
from termdeck.workspace.files.search import FileHit, FileQuery, FileSearch

_MOST_MATCHES = 150
_LINE_CHARACTERS = 200


def search_codebase(root: Path, pattern: str, path: Path) -> str:
    """Search from the root and filter by `path`, so that the root's ignore rules apply."""
    if not path.exists():
        raise ToolFailure("There is no such file or folder.")
    folder = root if path.is_relative_to(root) else path if path.is_dir() else path.parent
    search = FileSearch(folder, FileQuery(pattern, regex=True))
    hits: list[FileHit] = []
    for hit in search.hits():
        if len(hits) > _MOST_MATCHES:
            search.stop()
        elif (folder / hit.path).is_relative_to(path):
            hits.append(hit)
    # The model's paths start at the workspace, so a file in another folder needs its whole path.
    start = "" if folder == root else f"{folder}/"
    lines = [f"{start}{hit.path}:{hit.line}:{hit.text[:_LINE_CHARACTERS]}" for hit in sorted(hits)]
    more = ["[There are more; narrow the search.]"] if len(hits) > _MOST_MATCHES else []
    return "\n".join(lines[:_MOST_MATCHES] + more) or "No line matches."
