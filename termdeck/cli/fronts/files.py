from collections.abc import Iterator
from typing import Any

from termdeck.cli.call import CommandCall
from termdeck.commands.places import chosen_place
from termdeck.core.text import visible
from termdeck.workspace.files.names import shown
from termdeck.workspace.files.search import FileQuery, FileSearch


def file_list(call: CommandCall) -> None:
    for path in call.result():
        print(shown(path))


def file_search(call: CommandCall) -> int:
    """Prints each hit as it is found, and exits with 1 when there is none, as grep does."""
    status = 1
    for hit in call.result() if call.machine else _hits_here(call):
        print(f"{shown(hit['path'])}:{hit['line']:d}:{visible(hit['text'])}", flush=True)
        status = 0
    return status


def _hits_here(call: CommandCall) -> Iterator[dict[str, Any]]:
    given = call.arguments
    root = chosen_place(call.context(), given["session"], given["workspace"]).root
    query = FileQuery(given["text"], given["regex"], given["word"], tuple(given["glob"]))
    return (hit._asdict() for hit in FileSearch(root, query).hits(given["limit"]))
