"""The fields of what termdeck prints as JSON. They come from the list of what a release promises,
which a test holds against the running program."""

from collections.abc import Iterable

from termdeck.cli.manual.content import Chapter, Topic, code

_Tree = dict[str, "_Tree"]
_LONG = 6
_COMMANDS = (
    "These are the fields that each command prints with `--json`. A command that lists things "
    "prints an array of such objects. Braces hold the fields of an inner object, or of each object "
    "in an inner array. `machine` and `stale` may be missing if no other machine is linked. "
    "ralph's fields are those of `--output json`, those of `transcript export` need "
    "`--format json`, and `plan export` always prints JSON. "
    "Later releases may add fields, but remove none."
)
_EVENTS = "`termdeck events` prints one object for each event. Its `type` decides its fields."
_HOOKS = "A hook gets such an object too, with more about the session. These are three examples."


def chapter(contract: str) -> Chapter:
    lines = contract.splitlines()
    said: dict[str, str] = {}
    kinds = (("field", _COMMANDS, "Command"), ("event", _EVENTS, "Type"), ("hook", _HOOKS, "Event"))
    topics = [
        Topic(text=text, columns=(column, "Fields"), rows=_rows(_trees(lines, kind), said))
        for kind, text, column in kinds
    ]
    return Chapter("JSON fields", topics)


def _trees(lines: Iterable[str], kind: str) -> _Tree:
    """A line is the kind, a name and a field's path, such as `field plan status steps.id`."""
    trees: _Tree = {}
    for line in lines:
        if line.startswith(f"{kind} "):
            name, _, path = line.removeprefix(f"{kind} ").rpartition(" ")
            tree = trees.setdefault(name, {})
            for field in path.split("."):
                tree = tree.setdefault(field, {})
    return trees


def _rows(trees: _Tree, said: dict[str, str]) -> list[tuple[str, str]]:
    alike: dict[str, list[str]] = {}
    for name, tree in trees.items():
        alike.setdefault(repr(tree), []).append(name)
    return [
        (", ".join(map(code, names)), code(_written(trees[names[0]], names[0], said)))
        for names in alike.values()
    ]


def _written(tree: _Tree, place: str, said: dict[str, str]) -> str:
    """`said` has the place where each long list of fields was first written, and gains these."""
    if len(tree) >= _LONG and (first := said.setdefault(repr(tree), place)) != place:
        return f"as in {first}"
    return ", ".join(
        f"{name} {{{_written(inner, f'{place}.{name}', said)}}}" if inner else name
        for name, inner in sorted(tree.items(), key=lambda item: bool(item[1]))
    )
