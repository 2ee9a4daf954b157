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
    given, context = call.arguments, call.context()
    root = chosen_place(context, given["session"], given["workspace"]).root
    query = FileQuery(given["text"], given["regex"], given["word"], tuple(given["glob"]))
    status = 1
    for hit in FileSearch(root, query).hits(given["limit"]):
        print(f"{shown(hit.path)}:{hit.line}:{visible(hit.text)}", flush=True)
        status = 0
    return status
