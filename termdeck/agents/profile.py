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
    arguments: Words = setting((), "The arguments that select the mode.")
    env: Mapping[str, str] = setting({}, "The environment variables that select the mode.")
    runs_commands: bool = setting(
        False,
        "Set this if the mode is not `full`, but still lets any command change files "
        "without asking, as in a sandbox.",
    )
    edits_files: bool = setting(
        False,
        "Set this if the mode is `ask`, but still makes some edits without asking. A "
        "handoff then does not count it as `ask`.",
    )
    eased_by: str = setting(
        "",
        "A built-in agent whose code may drop a restriction from `arguments`, when a "
        "hook can enforce the mode instead.",
        check=_agent_with("modes", "agent"),
    )
    widened_by: Mapping[str, Pattern] = setting(
        {},
        "Patterns for settings of the agent that would overrule the mode, by the name "
        "of a file in the agent's home folder. If one matches, termdeck refuses the "
        "mode.",
    )
    shown: Pattern | None = setting(
        None,
        "Matches the last rows of the screen while the agent is in this mode. It tells "
        "termdeck that you changed the mode with a key.",
    )


@dataclass(frozen=True)
class Profile:
    name: str = required("The name of its table.")
    title: str = setting("", "The agent's full name.")
    program: str = setting("", "The program to run. The default is your shell.")
    install: str = setting(
        "", "The command that installs the agent. It is shown if the program is missing."
    )
    version_run: str = setting(
        "", "The version of the agent that the profile was tested with, if any."
    )
    gaps: Mapping[str, str] = setting(
        {}, "For each ability in `termdeck agents` that the agent lacks, the reason."
    )
    arguments: Words = setting((), "Arguments for every launch.")
    model: Words = setting((), "Arguments that choose `{model}`.", check=_holding("{model}"))
    prompt: Words = setting(
        (),
        "Arguments that give the first `{prompt}`. They come last. Without them, "
        "termdeck types the prompt.",
        check=_holding("{prompt}"),
    )
    prompt_options: Words = setting(
        (),
        "The agent's other options that give a first prompt. termdeck leaves them out "
        "when it resumes.",
    )
    typed_prompt: Pattern | None = setting(
        None,
        "Matches a first prompt that the agent would misread as an argument. termdeck "
        "types such a prompt instead.",
    )
    permissions: Mapping[str, PermissionMode] = setting(
        {},
        "How to start the agent in one permission mode. NAME is `default`, `ask`, `edits`, "
        "`read-only` or `full`.",
        check=_known_modes,
    )
    start: Words = setting(
        (), "Arguments that give a new conversation the id `{new}`. `{data}` is termdeck's folder."
    )
    resume: Words = setting((), "Arguments that resume `{conversation}`. They come first.")
    fork: Words = setting(
        (), "Arguments that fork `{conversation}`. They may give the copy the id `{new}`."
    )
    folder_options: Words = setting(
        (),
        "The agent's options that name its folder. If a resume or fork has none of "
        "them, termdeck adds the first, with `.`.",
    )
    session_variables: Words = setting(
        (),
        "Environment variables that the agent sets for its children, and that a new "
        "session must not inherit. `*` matches any text.",
    )
    daemon_arguments: Words = setting(
        (),
        "Arguments that identify a daemon which all copies of the agent share. Closing "
        "a pane leaves that daemon running.",
    )
    tied_to_folder: bool = setting(
        False, "A conversation and its forks keep their first folder, wherever they are resumed."
    )
    log_format: str = setting(
        "",
        "The built-in agent whose log format this one writes.",
        check=_agent_with("logs", "log format"),
    )
    title_noise: Pattern | None = setting(
        None, "Matches the parts of the agent's terminal title that labels leave out."
    )
    headless: Words = setting(
        (),
        "Arguments that run one turn with no screen, reading the prompt from standard "
        "input. A plan's workers use them.",
    )
    headless_format: str = setting(
        "",
        "The built-in agent whose headless output format this one prints. The default "
        "is the value of `log_format`.",
        check=_agent_with("headless", "headless format"),
    )
    usage: Literal["none", "tokens", "cost"] = setting(
        "none", "What the agent reports of its spending."
    )
    fans_out: bool = setting(False, "The agent can start subagents.")
    unreported_subagents: bool = setting(
        False,
        "The agent looks idle while its subagents are still working, so termdeck reads "
        "its log to find them.",
    )
    silent_retry: Pattern | None = setting(
        None,
        "Matches the screen while the agent waits for its model. If its log then ends "
        "in an error, termdeck shows it as retrying.",
    )
    unreported_errors: bool = setting(
        False,
        "The agent may look idle after a failed turn, so termdeck reads its log to find the error.",
    )
    reports_done: bool = setting(
        False,
        "The agent reports `done` with OSC 7501 after a whole turn, so a report of "
        "`idle` means that the turn was interrupted.",
    )
    resting_message: Pattern | None = setting(
        None,
        "Matches the message of a `working` report that the agent sends only because a "
        "background shell is running.",
    )
    own_checkpoints: bool = setting(False, "The agent takes termdeck's checkpoints itself.")
    needs_provider: bool = setting(False, "The agent works only with an API key or a local model.")
    channel: str = setting(
        "none",
        "The built-in channel, such as `claude-hook`, through which the agent sends its"
        " requests and gets the answers.",
    )
    logs_requests: Literal["none", "edits", "all"] = setting(
        "none", "The requests that termdeck reads from the agent's log, if no channel brings them."
    )
    conversation_title: Pattern | None = setting(
        None,
        "Matches the terminal title, with a group for the conversation's `id`, the "
        "`start` of its id, or its `name`.",
    )
    conversation_file: str = setting(
        "none",
        "The built-in agent whose way of naming a process's conversation in a file this"
        " one shares.",
    )
    conversation_by_screen: bool = setting(
        False,
        "If `conversation_file` does not name the conversation, termdeck works it out "
        "from the screen and the logs.",
    )
    start_shown: Pattern | None = setting(
        None,
        "Matches the screen once the agent has started, in case its input box appears "
        "earlier. termdeck waits for this only briefly.",
    )
    errors_scroll_away: bool = setting(
        False,
        "The input box may hide an error, so an error at the end of the log sets the "
        "agent's state.",
    )
    drops_failed_prompt: bool = setting(
        False,
        "The agent forgets a prompt if the call to its model fails, so termdeck sends "
        "the prompt again after a usage limit.",
    )
    conversation_shown: Pattern | None = setting(
        None,
        "Matches the screen once it shows a conversation. An agent that resumes, or has"
        " a first prompt, counts as starting until then.",
    )
    choices: str = setting(
        "",
        "The built-in agent whose code finds out which mode and model you chose inside "
        "the agent, so that they survive a sleep.",
        check=_agent_with("choices", "reader of choices"),
    )
    fixed_mode: bool = setting(
        False,
        "The permission mode cannot be changed inside the agent, so it may sleep "
        "without `choices`.",
    )
    conversation_held: Pattern | None = setting(
        None,
        "Matches the path of a file that the agent keeps open, with a group for the "
        "conversation's `id`.",
    )
    clear_keys: Keys = setting(
        (),
        "Keys that empty the input box. termdeck allows for their quitting the agent if"
        " the box is empty already.",
        check=check_keys,
    )
    interrupt_keys: Keys = setting(("esc",), "Keys that stop a turn.", check=check_keys)
    quit_seconds: float = setting(
        0,
        "The agent quits if `interrupt_keys` are pressed twice within this many seconds.",
        least=0,
        most=10,
    )
    stash_keys: Keys = setting(
        (), "Keys that put a draft aside for a dialog, and bring it back.", check=check_keys
    )
    deaf_seconds: float = setting(
        0.45, "How long the agent ignores keys after it draws a dialog.", least=0, most=2
    )
    box: BoxRule | None = setting(None, "Its input box.")
    hides_box: bool = setting(False, "The agent is working exactly when it shows no input box.")
    repeat_enter: bool = setting(
        True,
        "Press Enter again if a prompt is not taken. Set it to false if a second Enter "
        "could answer the agent's next question.",
    )
    paste_piece: Pattern | None = setting(
        None,
        "Matches as much of a prompt as the agent takes unchanged in one paste. "
        "termdeck pastes a longer prompt in pieces.",
    )
    image_label: Pattern | None = setting(
        None,
        "Matches what the input box shows for a pasted image, with the spaces removed. "
        "Without it, the agent gets no images.",
    )
    paste_least_lines: int = setting(
        0,
        "On a screen with fewer lines than this, the agent changes every paste, so "
        "termdeck pastes a prompt in one piece.",
        least=0,
    )
    commands: CommandRules = setting(CommandRules(), "Its own commands.")
    menu: ScreenCondition | None = setting(
        None,
        "A pattern or a condition that matches a menu. termdeck types no prompt into a menu.",
        check=check_condition,
    )
    limit_menu: Pattern | None = setting(
        None,
        "Matches the menu that the agent shows at a usage limit. The group `text` is "
        "the reason, and the group `key` is the key that leaves the menu, which is "
        "otherwise Esc.",
    )
    goes_on_itself: ScreenCondition | None = setting(
        None,
        "A condition that matches while the agent waits for a usage limit to reset, and"
        " will continue by itself.",
        check=check_condition,
    )
    states: tuple[StateRule, ...] = setting(
        (), "Rules that tell the agent's state from its screen. The first that matches wins."
    )
    dialogs: tuple[DialogRule, ...] = setting(
        (), "Rules for the agent's dialogs. The first that matches wins."
    )
    sidebar: Pattern | None = setting(
        None,
        "Matches up to the right edge of the agent's own sidebar. The other rules see "
        "only what is to the right of it.",
    )
    frame: Pattern | None = setting(
        None,
        "Matches a frame's right edge, or a scrollbar. It is removed from each row "
        "before `dialogs` and `states` are tried.",
    )
    cut: Pattern | None = setting(None, "Matches the screen if a part of a dialog is hidden.")
    least_columns: int = setting(
        1, "termdeck never makes the agent's screen narrower than this.", least=1, most=1000
    )
    reading_columns: int = setting(
        0,
        "If a dialog does not fit, termdeck widens the screen to this for a moment to "
        "read it. With 0, it never does.",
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
