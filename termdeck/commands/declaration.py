"""How a command and its arguments are described."""

from typing import Literal, NamedTuple

Kind = Literal["text", "path", "int", "float", "flag"]
Needs = Literal["server", "running-server", "nothing", "terminal"]
"""`server` starts one, and `running-server` fails without. A command that needs `nothing` runs in
the caller's process; one that needs a `terminal` has a front in `cli/` and no handler."""


class Param(NamedTuple):
    name: str
    """The handler's keyword. As an option it is spelled `--name`, with dashes."""
    help: str
    kind: Kind = "text"
    """The command line makes a `path` absolute."""
    positional: bool = False
    required: bool = False
    many: bool = False
    choices: tuple[str, ...] = ()
    metavar: str = ""
    copied: bool = False
    """The `path` is a file of this machine. For a command on another, it is copied there first."""


class Command(NamedTuple):
    name: str
    """One word, or a group's word and its own: `transcript show`."""
    help: str
    params: tuple[Param, ...] = ()
    needs: Needs = "server"
    json: bool = False
    """It takes `--json`."""
    columns: tuple[str, ...] = ()
    """The fields to print when its result is a list of objects."""
    changes: bool = True
    """A read-only client may not run it."""
    hidden: bool = False
    """It serves termdeck's own parts, and is left out of the help."""
    palette: bool = True
    """The palette offers it, with a form for its arguments."""
    heavy: bool = False
    """It needs nothing and computes much, so the server runs it in another process."""
    own_parser: bool = False
    """Its front module has a click command, `COMMAND`, to use in place of a generated one."""
    own_json: bool = False
    """Its front is called with `--json` too, and prints that itself."""
    local: bool = False
    """It is about this machine or this deck, so it takes no `--on` and never goes over a link."""
    anywhere: bool = False
    """The current folder means nothing to it, so another machine needs no checkout to run it."""
    spans: bool = False
    """It gathers from every machine, through a function of its name in `spanning/`."""
    waits: bool = False
    """It only waits for something, so it is asked again when a link has been lost."""
    owns_id: bool = False
    """Its result, or the `id` of that or of its rows, is what other commands take as `lab/ID`."""
    output_ending: str = ""
    """It makes a file even without `output`, and that one's name ends in this."""
    examples: tuple[str, ...] = ()
    """Command lines, without `termdeck`, for its `--help` and the manual."""
    module: str = ""
    """Its module's name in `declared/`, `handlers/` and `cli/fronts/`; the registry fills it in."""

    @property
    def function(self) -> str:
        return self.name.replace(" ", "_").replace("-", "_")


def argument(
    name: str,
    help: str,
    kind: Kind = "text",
    *,
    required: bool = True,
    many: bool = False,
    choices: tuple[str, ...] = (),
) -> Param:
    return Param(name, help, kind, True, required, many, choices)


def option(
    name: str,
    metavar: str,
    help: str,
    kind: Kind = "text",
    *,
    required: bool = False,
    many: bool = False,
    choices: tuple[str, ...] = (),
) -> Param:
    return Param(name, help, kind, False, required, many, choices, metavar)


def flag(name: str, help: str) -> Param:
    return Param(name, help, "flag")


SESSION = argument("session", "A session's name, its id, or the start of its id.")
RUN = argument(
    "run",
    "A run's id, or the start of one. The default is this project's latest run.",
    required=False,
)
