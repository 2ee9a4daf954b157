"""The command line of `termdeck ralph`. Its 2 means a guardrail, so bad usage exits with 64."""

from collections.abc import Callable
from typing import Any

import click

from termdeck import __version__
from termdeck.cli.bad_usage import complaint
from termdeck.config.sections.ralph import PROVIDERS
from termdeck.core.errors import UsageError
from termdeck.core.permissions import PERMISSIONS
from termdeck.ralph.outcomes import BadUsage

_EPILOG = """\b
termdeck ralph sessions list|show ID|clean   Its conversations.
termdeck ralph checkpoint ...                The same as termdeck checkpoint.

Exit status: 0 done, 1 failed, 2 guardrail, 3 out of turns or tokens, 64 bad usage, 130 Ctrl+C."""
_SUBCOMMAND = "ralph.subcommand"
_CONFLICTS = (
    PROVIDERS,
    ("resume", "new_session"),
    ("no_confirm", "permission"),
)


class _Ralph(click.Command):
    """A prompt may be any words, so click's groups cannot tell it from a subcommand."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] in (["sessions"], ["checkpoint"]):
            ctx.meta[_SUBCOMMAND] = args
            return []
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise _bad_usage(error) from error

    def invoke(self, ctx: click.Context) -> Any:
        words = ctx.meta.get(_SUBCOMMAND)
        try:
            return _subcommand(words) if words else super().invoke(ctx)
        except click.UsageError as error:
            raise _bad_usage(error) from error
        except UsageError as error:
            raise BadUsage(str(error)) from error


def _bad_usage(error: click.UsageError) -> BadUsage:
    where = error.ctx.command_path if error.ctx else "termdeck ralph"
    return BadUsage(f"{complaint(error)}see `{where} --help`")


def _subcommand(words: list[str]) -> int:
    from termdeck.cli.fronts.ralph_sessions import SESSIONS
    from termdeck.cli.parser import run

    if words[0] == "checkpoint":
        status = run(words)
        return BadUsage.exit_code if status == UsageError.exit_code else status
    return int(SESSIONS.main(words[1:], "termdeck ralph sessions", standalone_mode=False) or 0)


def _flag(name: str, help: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    return click.option(name, is_flag=True, help=help)


@click.command("ralph", cls=_Ralph, epilog=_EPILOG, short_help="Run the built-in coding agent.")
@click.argument("prompt", default="", required=False)
@_flag("--deepseek", "Use DeepSeek, with DEEPSEEK_API_KEY.")
@_flag("--anthropic", "Use Anthropic, with ANTHROPIC_API_KEY.")
@_flag("--openai", "Use OpenAI, with OPENAI_API_KEY.")
@click.option(
    "--base-url",
    metavar="URL",
    help=(
        "Use a compatible server at this address. A key is sent only if you also name a provider."
    ),
)
@click.option("--model", metavar="NAME", help="The model, in place of the provider's default.")
@click.option("--workspace", metavar="DIR", help="The folder to work in, if not this one.")
@click.option("--add-dir", metavar="DIR", multiple=True, help="Another folder to read and write.")
@click.option("--context", metavar="FILE", multiple=True, help="A file to give the model.")
@click.option(
    "--max-turns",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many times the model may be called for one prompt. The default is 20.",
)
@_flag("--dry-run", "Show what would be done, without changing or running anything.")
@_flag("--no-confirm", "Say yes to every question, except about a blocked command.")
@click.option(
    "--permission",
    type=click.Choice(PERMISSIONS),
    metavar="MODE",
    help=(
        "What ralph may do without asking. `ask` asks before every change and command, "
        "`edits` lets it overwrite files, `read-only` allows no change, and `full` is "
        "the same as --no-confirm."
    ),
)
@click.option(
    "--allow",
    metavar="COMMAND",
    multiple=True,
    help=(
        "A command that may run without asking, word for word. A final `*` stands for "
        "any arguments."
    ),
)
@_flag(
    "--worker",
    "Act as a plan's worker, with no limit on turns or tokens. The run has its own limits.",
)
@_flag(
    "--accept-settings",
    "Accept the permissions that the workspace's .ralph.toml grants, until that file changes.",
)
@click.option("--output", type=click.Choice(["terminal", "json"]), help="The format of its output.")
@_flag("--verbose", "Also show the model's reasoning, whole results and token counts.")
@_flag("--interactive", "Stay for more prompts after PROMPT.")
@click.option(
    "--resume",
    metavar="[ID]",
    is_flag=False,
    flag_value="",
    help="Resume a conversation. The default is this workspace's latest.",
)
@_flag("--fork", "With --resume, continue in a copy of the conversation.")
@_flag("--new-session", "Start a new conversation, even if one was interrupted.")
@click.option("--session-id", metavar="UUID", help="The id for a new conversation.")
@click.option("--checkpoint", metavar="NAME", help="Take a checkpoint of this name first.")
@_flag("--auto-checkpoint", "Take a checkpoint before every change and command.")
@click.version_option(__version__, "-v", "--version", message="ralph %(version)s")
def _ralph(prompt: str, **values: Any) -> int:
    """Run the built-in coding agent.

    With a PROMPT it works until that is done, and exits. Without one it takes prompts at the
    terminal, or reads one from standard input, as it also does for `-`.
    """
    from termdeck.ralph.options import RalphOptions
    from termdeck.ralph.run import run

    given = {name: value for name, value in values.items() if value not in (None, False)}
    for names in _CONFLICTS:
        if len(both := [f"--{name.replace('_', '-')}" for name in names if name in given]) > 1:
            raise BadUsage(f"{' and '.join(both)} exclude each other; give one")
    if "fork" in given and "resume" not in given:
        raise BadUsage("--fork copies the conversation that --resume names; give both")
    for name in PROVIDERS:
        if given.pop(name, False):
            given["provider"] = name
    if given.pop("no_confirm", False):
        given["permission"] = "full"
    return run(RalphOptions(prompt.strip(), **given))


COMMAND = _ralph
