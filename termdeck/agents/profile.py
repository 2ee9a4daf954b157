"""What termdeck knows about one agent. It comes from `NAME/profile.toml` and the config."""

from collections.abc import Callable, Mapping
from typing import Literal

from termdeck.agents.conditions import Pattern, ScreenCondition, check_condition
from termdeck.agents.dialog_rules import DialogRule
from termdeck.agents.folders import AgentModule, agents_with
from termdeck.agents.rules import BoxRule, CommandRules, Keys, StateRule, check_keys
from termdeck.config.schema import required, setting, unknown
from termdeck.core.daemon import python_module
from termdeck.core.dataclass import dataclass
from termdeck.core.permissions import PERMISSIONS

Words = tuple[str, ...]

SHELL = "shell"
"""The agent of every session that runs no coding agent."""


def _known_modes(modes: Mapping[str, object]) -> None:
    for name in modes.keys() - PERMISSIONS:
        raise unknown("permission mode", "", name, PERMISSIONS)


def _agent_with(module: AgentModule, what: str) -> Callable[[str], None]:
    def check(name: str) -> None:
        if name and name not in agents_with(module):
            raise unknown(what, "", name, agents_with(module))

    return check


def _holding(placeholder: str) -> Callable[[Words], None]:
    def check(words: Words) -> None:
        if words and not any(placeholder in word for word in words):
            raise ValueError(f"one of its arguments must hold {placeholder}")

    return check


@dataclass(frozen=True)
class PermissionMode:
    arguments: Words = setting((), "Arguments that select the mode.")
    env: Mapping[str, str] = setting({}, "Variables that select the mode.")
    runs_commands: bool = setting(
        False, "Though it is not `full`, any command may change files unasked, as in a sandbox."
    )
    edits_files: bool = setting(
        False, "Though it is `ask`, some edits are made unasked, so no handoff takes it for that."
    )
    eased_by: str = setting(
        "",
        "The agent whose code lifts a limit of `arguments`, where it can hold the mode without.",
        check=_agent_with("modes", "agent"),
    )
    widened_by: Mapping[str, Pattern] = setting(
        {}, "By file in the agent's home: a setting that would overrule the mode, so it is refused."
    )
    shown: Pattern | None = setting(
        None, "Matches its last rows while it is in the mode, which a key may have chosen."
    )


@dataclass(frozen=True)
class Profile:
    name: str = required("The name of its table.")
    title: str = setting("", "Its name in full.")
    program: str = setting("", "The program to run. Empty means the user's shell.")
    install: str = setting("", "The command that installs it, shown when it is missing.")
    version_run: str = setting("", "The version that this was tried with. Empty means never run.")
    gaps: Mapping[str, str] = setting(
        {}, "Why it lacks an ability, by the ability's name in `termdeck agents`."
    )
    arguments: Words = setting((), "Arguments for every launch.")
    model: Words = setting((), "Arguments that choose `{model}`.", check=_holding("{model}"))
    prompt: Words = setting(
        (),
        "Arguments that give the first `{prompt}`. They come last. With none, it is typed.",
        check=_holding("{prompt}"),
    )
    prompt_options: Words = setting(
        (), "Its other options for a first prompt. A resume drops them."
    )
    typed_prompt: Pattern | None = setting(
        None, "Matches a first prompt that it would misread as an argument, so that it is typed."
    )
    permissions: Mapping[str, PermissionMode] = setting(
        {}, "Its permission modes, by name.", check=_known_modes
    )
    start: Words = setting(
        (), "Arguments that give a new conversation the id `{new}`. `{data}` is termdeck's folder."
    )
    resume: Words = setting((), "Arguments that resume `{conversation}`. They come first.")
    fork: Words = setting((), "Arguments that copy `{conversation}`, maybe as `{new}`.")
    folder_options: Words = setting(
        (), "Options that name its folder. A resume or fork with none gets the first, with `.`."
    )
    session_variables: Words = setting(
        (), "Variables that it sets for its children, and no session inherits. `*` is a wildcard."
    )
    daemon_arguments: Words = setting(
        (), "Arguments that mark a daemon which its copies share. Closing a pane leaves that."
    )
    tied_to_folder: bool = setting(
        False, "Whether a conversation, and each fork of it, keeps its folder wherever it starts."
    )
    log_format: str = setting(
        "", "The agent whose log format it writes.", check=_agent_with("logs", "log format")
    )
    title_noise: Pattern | None = setting(None, "What to leave out of its titles.")
    headless: Words = setting((), "Arguments for one turn with no screen; the prompt is on stdin.")
    headless_format: str = setting(
        "",
        "The agent whose headless output it prints. Empty means that of `log_format`.",
        check=_agent_with("headless", "headless format"),
    )
    usage: Literal["none", "tokens", "cost"] = setting("none", "What it reports of its spending.")
    fans_out: bool = setting(False, "It starts subagents by itself.")
    unreported_subagents: bool = setting(
        False, "It looks done while its subagents work on, so that only its log tells of them."
    )
    silent_retry: Pattern | None = setting(
        None, "Shows that it waits for its model. If its log ends in an error, it is retrying."
    )
    unreported_errors: bool = setting(
        False, "It may look idle after a turn that failed, so that only its log tells of the error."
    )
    reports_done: bool = setting(
        False, "It reports `done` after a whole turn, so that `idle` means an interrupted one."
    )
    resting_message: Pattern | None = setting(
        None, "Matches the message of a `working` report that only a background shell causes."
    )
    own_checkpoints: bool = setting(False, "It takes its checkpoints by itself.")
    needs_provider: bool = setting(False, "It works only with an API key or a local model.")
    channel: str = setting(
        "none", "How it tells termdeck its requests exactly, and takes the answers."
    )
    logs_requests: Literal["none", "edits", "all"] = setting(
        "none", "The requests to read from its log, when no channel brings them."
    )
    conversation_title: Pattern | None = setting(
        None, "Finds in its title the conversation's `id`, the `start` of that, or its `name`."
    )
    conversation_file: str = setting(
        "none", "The file in which each of its processes names its conversation."
    )
    conversation_by_screen: bool = setting(
        False, "Where its `conversation_file` does not tell, its conversation is inferred."
    )
    start_shown: Pattern | None = setting(
        None, "Shows that it has started, if its box may come earlier. It is awaited only briefly."
    )
    errors_scroll_away: bool = setting(
        False, "Its box may hide an error, so one that ends its log counts as its state."
    )
    drops_failed_prompt: bool = setting(
        False, "It forgets a prompt whose request failed, so after a limit it is told that again."
    )
    conversation_shown: Pattern | None = setting(
        None,
        "Shows a conversation. Given one to resume, or a first prompt, it is starting until then.",
    )
    choices: str = setting(
        "",
        "The agent whose code reads the mode and model chosen inside it, before it sleeps.",
        check=_agent_with("choices", "reader of choices"),
    )
    fixed_mode: bool = setting(
        False, "Nothing inside it changes its permission mode, so it may sleep without `choices`."
    )
    conversation_held: Pattern | None = setting(
        None, "Finds the conversation's `id` in the path of a file that its process keeps open."
    )
    clear_keys: Keys = setting(
        (), "Keys that empty its input box. On an empty one they may quit.", check=check_keys
    )
    interrupt_keys: Keys = setting(("esc",), "Keys that stop its turn.", check=check_keys)
    quit_seconds: float = setting(
        0, "Its `interrupt_keys` quit it when pressed twice within this time.", least=0, most=10
    )
    stash_keys: Keys = setting(
        (), "Keys that put a draft aside for a dialog, and bring it back.", check=check_keys
    )
    deaf_seconds: float = setting(
        0.45, "How long it ignores keys after it draws a dialog.", least=0, most=2
    )
    box: BoxRule | None = setting(None, "Its input box.")
    hides_box: bool = setting(False, "It works for just as long as it shows no input box.")
    repeat_enter: bool = setting(
        True, "False if a second Enter after a prompt could answer its next question."
    )
    paste_piece: Pattern | None = setting(
        None, "Matches as much of a prompt as it takes unchanged in one paste. The rest follows."
    )
    image_label: Pattern | None = setting(
        None, "What its box shows for a pasted image, without spaces. Unset, it takes no images."
    )
    paste_least_lines: int = setting(
        0, "On a lower screen it changes every paste, so a prompt goes in one piece.", least=0
    )
    commands: CommandRules = setting(CommandRules(), "Its own commands.")
    menu: ScreenCondition | None = setting(
        None,
        "A pattern or a condition that shows a menu, which no prompt is typed into.",
        check=check_condition,
    )
    limit_menu: Pattern | None = setting(
        None,
        "Matches its menu at a usage limit. The group `text` says why. `key`, or Esc, leaves it.",
    )
    goes_on_itself: ScreenCondition | None = setting(
        None,
        "A condition that shows that it waits for a usage limit, and will go on by itself.",
        check=check_condition,
    )
    states: tuple[StateRule, ...] = setting((), "Signs of its state; the first that matches wins.")
    dialogs: tuple[DialogRule, ...] = setting((), "Its dialogs; the first that matches wins.")
    sidebar: Pattern | None = setting(
        None, "Ends at the right edge of its own sidebar. The rules see only what lies beyond."
    )
    frame: Pattern | None = setting(
        None,
        "A frame's right edge, or a scrollbar. `dialogs` and `states` see each row without it.",
    )
    cut: Pattern | None = setting(None, "Shows that a part of a dialog is hidden.")
    least_columns: int = setting(1, "Its screen is never made narrower.", least=1, most=1000)
    reading_columns: int = setting(
        0,
        "The width at which to read a dialog that does not fit. 0 never resizes.",
        least=0,
        most=1000,
    )

    def takes_as_argument(self, prompt: str | None) -> bool:
        misread = self.typed_prompt and self.typed_prompt.match(prompt or "")
        return bool(prompt and self.prompt and not misread)

    @property
    def dialect(self) -> str:
        """The agent whose `headless.py` reads this one's output, if that agent has one."""
        return self.headless_format or self.log_format

    @property
    def command(self) -> list[str]:
        """`program` as words to run. `termdeck NAME` runs with this Python, whatever the PATH."""
        first, _, name = self.program.partition(" ")
        return python_module(first, name) if first == "termdeck" and name else [self.program]
