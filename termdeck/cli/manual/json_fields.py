"""The fields of what termdeck prints as JSON. They come from the list of what a release promises,
which a test holds against the running program."""

from collections.abc import Iterable

from termdeck.cli.manual.content import Chapter, Topic, code

_Tree = dict[str, "_Tree"]
_COMMANDS = (
    "These are the fields that each command prints with `--json`. A command that lists things "
    "prints an array of such objects. Braces hold the fields of an inner object, or of each object "
    "in an inner array. Later releases may add fields, but they remove none."
)
_EVENTS = "`termdeck events` prints one object for each event. Its `type` decides its fields."
_HOOKS = "A hook gets such an object too, with more about the session. These are three examples."


def chapter(contract: str) -> Chapter:
    lines = contract.splitlines()
    return Chapter(
        "JSON fields",
        [
            Topic(text=_COMMANDS, columns=("Command", "Fields"), rows=_rows(lines, "field")),
            Topic(text=_EVENTS, columns=("Type", "Fields"), rows=_rows(lines, "event")),
            Topic(text=_HOOKS, columns=("Event", "Fields"), rows=_rows(lines, "hook")),
        ],
    )


def _rows(lines: Iterable[str], kind: str) -> list[tuple[str, str]]:
    """A line is the kind, a name and a field's path, such as `field plan status steps.id`."""
    trees: _Tree = {}
    for line in lines:
        if line.startswith(f"{kind} "):
            name, _, path = line.removeprefix(f"{kind} ").rpartition(" ")
            tree = trees.setdefault(name, {})
            for field in path.split("."):
                tree = tree.setdefault(field, {})
    alike: dict[str, list[str]] = {}
    for name, tree in trees.items():
        alike.setdefault(_written(tree), []).append(name)
    return [(", ".join(map(code, names)), code(fields)) for fields, names in alike.items()]


def _written(tree: _Tree) -> str:
    fields = sorted(tree.items(), key=lambda item: bool(item[1]))
    return ", ".join(f"{name} {{{_written(inner)}}}" if inner else name for name, inner in fields)
