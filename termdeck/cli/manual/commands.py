"""The command reference: what all commands share, an index, and then each command."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import click

from termdeck.cli import overview
from termdeck.cli.fronts.ralph_sessions import SESSIONS
from termdeck.cli.manual.content import Chapter, Topic, code, link, listed
from termdeck.cli.parser import MachineOption, root
from termdeck.commands.declaration import RUN, SESSION, Command, Param
from termdeck.commands.declared.checkpoints import WHERE
from termdeck.commands.registry import Registry

_Row = tuple[str, str]
_LEAST_BORROWED = 6
"""A command that has this many options of a longer one refers to that one for them."""
_OPENING = Topic(
    text="Plain `termdeck` opens the deck. Its commands let you drive the same sessions from a "
    "shell or a script, whether or not the deck is open. "
    "A command that needs the server starts it.",
    example="""\
termdeck new --agent claude --name api
termdeck prompt api 'Add a test for empty carts' --wait
termdeck checkpoint diff""",
)
_HELP = Topic(
    text="This starts an agent, prints its reply to a prompt, and shows the changes that you have "
    "not seen yet. `termdeck COMMAND --help` prints what this reference says about one command."
)


def opening() -> Chapter:
    return Chapter("", [_OPENING, _HELP])


def index() -> Chapter:
    registry = Registry()
    topics = []
    for title, words in _sections(registry):
        rows = []
        for word in words:
            if word in registry.groups:
                names = (one.name for one in _commands_of(registry, word))
                links = ", ".join(link(name.split()[1], name) for name in names)
                rows.append((code(word), f"{overview.gist(registry.groups[word])}: {links}"))
            else:
                rows.append((link(code(word), word), overview.gist(registry[word].help)))
        topics.append(Topic(columns=(title, ""), rows=rows))
    return Chapter("Index", topics)


def shared() -> Chapter:
    top = click.Context(root())
    own = (one for one in top.command.params if isinstance(one, click.Option))
    where = listed((f"--{one.name} {one.metavar}" for one in WHERE), "or")
    rows = [
        ("`SESSION`", f"{SESSION.help} Each pane has its own id in `TERMDECK_SESSION`."),
        ("`RUN`", RUN.help),
        (
            "`WHERE`",
            f"The command works in the current folder's workspace, unless {where} names another.",
        ),
        ("`--json`", f"Print JSON. {link('JSON fields', 'JSON fields')} lists what it holds."),
        (
            "`--on MACHINE`",
            "Run the command on another machine, in its checkout of the current project or in the "
            "folder that `--cwd DIR` names. A name such as `MACHINE/SESSION` does the same. "
            f"These commands take no `--on`: {listed(_local_commands())}.",
        ),
        *(_option_row(one, top) for one in own),
    ]
    status = (
        "An error is one line on standard error. The exit status is 1 after a failure, 2 after "
        "bad usage and 124 after a timeout. Only ralph has other statuses."
    )
    return Chapter("What commands share", [Topic(rows=rows), Topic(text=status)])


def chapters() -> Iterator[Chapter]:
    registry = Registry()
    found = [
        Chapter(
            title,
            [
                topic
                for word in words
                for one in _commands_of(registry, word)
                for topic in _topics(one)
            ],
        )
        for title, words in _sections(registry)
    ]
    longest_first = sorted(
        (topic for chapter in found for topic in chapter.topics),
        key=lambda one: -len(_options(one)),
    )
    for chapter in found:
        yield Chapter(chapter.title, [_borrowing(one, longest_first) for one in chapter.topics])


def _sections(registry: Registry) -> Iterator[tuple[str, list[str]]]:
    names = (name for name, one in registry.commands.items() if not one.hidden)
    return overview.sections({name.split()[0] for name in names})


def _commands_of(registry: Registry, word: str) -> list[Command]:
    found = (one for name, one in registry.commands.items() if name.split()[0] == word)
    return sorted((one for one in found if not one.hidden), key=lambda one: one.name)


def _local_commands() -> list[str]:
    """A group's word stands for all of its commands."""
    shown = [one for one in Registry().commands.values() if not one.hidden]
    mixed = {one.name.split()[0] for one in shown if not one.local}
    names = (one.name for one in shown if one.local)
    return sorted({name if name.split()[0] in mixed else name.split()[0] for name in names})


def _topics(command: Command) -> Iterator[Topic]:
    parser = root()
    for word in command.name.split():
        assert isinstance(parser, click.Group)
        parser = parser.get_command(click.Context(parser), word) or parser
    if not command.own_parser:
        yield _topic(command, parser)
        return
    # ralph takes any words as a prompt, so its own subcommands hang from no group.
    inner = {f"{command.name} sessions {word}": one for word, one in SESSIONS.commands.items()}
    left = list(command.examples)
    examples = {name: tuple(one for one in left if one.startswith(name)) for name in inner}
    own = tuple(one for one in left if not one.startswith(tuple(inner)))
    paragraphs = f"{parser.help}\n\n{parser.epilog}".split("\n\n")
    about = "\n\n".join(" ".join(one.split()) for one in paragraphs if not one.startswith("\b"))
    yield _topic(command._replace(help=about, examples=own), parser)
    for name, one in inner.items():
        yield _topic(Command(name, one.help or "", examples=examples[name]), one)


def _topic(command: Command, parser: click.Command) -> Topic:
    has_where = set(WHERE) <= set(command.params)
    common = {"json", *(one.name for one in WHERE if has_where)}
    options = [
        one
        for one in parser.params
        if isinstance(one, click.Option) and not isinstance(one, MachineOption) and not one.hidden
    ]
    own = [one for one in options if one.name not in common]
    usage = [f"termdeck {command.name}"]
    usage += [f"{one.opts[0]} {one.metavar}" for one in own if one.required]
    usage += ["[WHERE]"] if has_where else []
    usage += ["[--json]"] if any(one.name == "json" for one in options) else []
    usage += [_placeholder(one) for one in parser.params if isinstance(one, click.Argument)]
    rows = [_option_row(one, click.Context(parser)) for one in own]
    shared_helps = (SESSION.help, RUN.help)
    arguments = [one for one in command.params if one.positional and one.help not in shared_helps]
    return Topic(
        command.name,
        command.help,
        (),
        [*map(_argument_row, arguments), *rows],
        " ".join(usage) if len(usage) > 1 else "",
        "\n".join(f"termdeck {line}" for line in command.examples),
    )


def _options(topic: Topic) -> list[Sequence[str]]:
    return [row for row in topic.rows if row[0].startswith("`-")]


def _borrowing(topic: Topic, longest_first: Sequence[Topic]) -> Topic:
    for other in longest_first[: longest_first.index(topic)]:
        theirs = _options(other)
        if sum(row in theirs for row in topic.rows) >= _LEAST_BORROWED:
            lacking = [row[0].strip("`").split()[0] for row in theirs if row not in topic.rows]
            but = f", except {listed(lacking)}" if lacking else ""
            sentence = f"It takes the options of {link(code(other.title), other.title)}{but}."
            rows = [row for row in topic.rows if row not in theirs]
            return replace(topic, text=f"{topic.text} {sentence}", rows=rows)
    return topic


def _placeholder(argument: click.Argument) -> str:
    name = (argument.name or "").upper() + ("..." if argument.nargs < 0 else "")
    return name if argument.required else f"[{name}]"


def _argument_row(param: Param) -> _Row:
    choices = f" One of: {', '.join(param.choices)}." if param.choices else ""
    return code(param.name.upper()), param.help + choices


def _option_row(option: click.Option, context: click.Context) -> _Row:
    spelled, _ = option.get_help_record(context) or ("", "")
    return code(spelled), option.help or ""
