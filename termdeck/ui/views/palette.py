"""Everything the deck can do, found by typing: its actions, its sessions, and every command."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from functools import partial

from termdeck.commands.context import Context
from termdeck.commands.declaration import Command, Param
from termdeck.commands.routing import may_name_session, routed, works_in_folder
from termdeck.core.errors import UsageError
from termdeck.core.machine import qualified
from termdeck.ui.client import Client
from termdeck.ui.keynames import quickest
from termdeck.ui.own_commands import run_typed
from termdeck.ui.text.paths import expanded
from termdeck.ui.text.spans import Line
from termdeck.ui.topics import in_order
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.form import ChoiceField, Form, Input
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.result import show_result
from termdeck.ui.views.session_finder import session_entries
from termdeck.ui.visits.visit import visit
from termdeck.ui.widgets.field import Field

_UNSET = "-"
_PLACES = {"popup": "a popup", "split": "a split", "tab": "a tab", "background": "the background"}
_ALSO_CALLED = {
    "help": "help shortcuts bindings",
    "new-session": "new agent session launch claude codex",
    "find-session": "switch sessions jump reopen closed",
    "new-tab": "new tab terminal",
    "reconnect": "machines link ssh remote offline",
    "split-right": "vertical",
    "split-down": "horizontal",
    "zoom": "maximize maximise fullscreen",
    "scrollback": "scrollback history select",
    "paste": "clipboard",
    "detach": "quit exit",
    "kill": "kill stop",
    "next-layout": "layout tile balance",
    "inbox": "approve approvals deny questions permissions signals",
    "overview": "dashboard table agents all top",
    "scratch": "floating terminal popup",
    "synchronize": "synchronize sync broadcast",
    "label-paths": "url link hash hints thumbs fingers",
    "review-comments": "comments",
    "layouts": "tmuxinator",
    "compose": "send message broadcast",
    "queue": "queue",
    "usage": "usage spend money",
    "explain": "why stuck status",
    "runs": "plan",
    "run-plan": "run goal",
    "draft-plan": "draft",
    "restart": "restart",
    "switch-project": "projects",
    "set-up-project": "init setup budget",
    "worktrees": "worktree",
    "finish-worktree": "merge finish",
    "settings": "settings theme colours colors preferences options config dark light bell rebind",
    "transcript": "read conversation log",
    "search-transcripts": "search history conversations",
    "checkpoints": "undo revert rollback restore",
    "undo-turn": "undo",
    "unseen-changes": "diff changes",
    "new-checkpoint": "snapshot",
    "files": "files tree explorer trash",
    "search-files": "grep",
    "server stop": "kill server shutdown",
    "git": "git diff stage branch stash pull fetch merge conflict amend log clone remote",
}
"""By action or command: what people type for it. These words bring it to the top."""
_TMUX_COMMANDS = {
    "split-right": "split-window splitw -h",
    "split-down": "split-window splitw -v",
    "new-tab": "new-window neww",
    "close": "kill-pane",
    "close-tab": "kill-window",
    "rename-tab": "rename-window",
    "move-pane": "join-pane",
    "move-tab-left": "swap-window move-window",
    "move-tab-right": "swap-window move-window",
    "clear-scrollback": "clear-history",
    "scrollback": "copy-mode",
    "help": "list-keys",
    "reload-config": "source-file",
    "synchronize": "setw synchronize-panes on off",
    "server stop": "kill-server",
}
"""By action or command, the tmux commands that do the same, so that those find it."""
_RENAME_WINDOW = re.compile(r"""(rename-window|renamew) +(['"]?)(?P<name>.+)\2""")


def _other_words(name: str) -> str:
    return " ".join(table[name] for table in (_ALSO_CALLED, _TMUX_COMMANDS) if name in table)


def open_palette(client: Client) -> None:
    entries = [*action_entries(client), *session_entries(client), *command_entries(client)]
    client.open(_Palette(client, "Palette", entries))


class _Palette(Picker):
    """Only a `!` makes it a shell line, so that Enter never runs a search that found nothing."""

    placeholder = "type to filter, or ! and a shell command"
    no_match = "Nothing matches. !LINE runs a line."

    def matches_for(self, query: str) -> Sequence[PickerItem]:
        if renaming := _RENAME_WINDOW.fullmatch(query.strip()):
            rename = partial(self.client.run, "tab rename", name=renaming["name"])
            return [PickerItem(f"Name this tab {renaming['name']}", rename)]
        if not query.lstrip().startswith("!"):
            return super().matches_for(query)
        line = query.lstrip().removeprefix("!").strip()
        return [
            PickerItem(f"Run it in {words}", partial(run_typed, self.client, line, place))
            for place, words in _PLACES.items()
        ]


def action_entries(client: Client) -> list[PickerItem]:
    keymap = client.keymap
    return [
        PickerItem(
            one.help,
            partial(client.act, one.action),
            remark=quickest(keymap, one.action),
            words=_other_words(one.action),
        )
        for one in in_order(keymap)
        if one.action != "palette"
    ]


def command_entries(client: Client) -> list[PickerItem]:
    return [
        PickerItem(
            command.name,
            partial(begin_command, client, command.name),
            command.help,
            words=_other_words(command.name),
        )
        for command in client.registry.commands.values()
        if command.palette and not command.hidden and command.needs != "terminal"
    ]


def begin_command(client: Client, name: str) -> None:
    """A command that acts on the current folder runs on the machine of the focused pane."""
    command, session = client.registry[name], client.session

    def run() -> None:
        client.spawn(show_result(client, command, {}))

    is_about_folder = works_in_folder(command, {}) and not (command.local or command.spans)
    names_session = any(one.required and may_name_session(one) for one in command.params)
    if session and session.machine and is_about_folder and not names_session:
        visit(client, session, "command", name=name)
    elif command.params:
        client.open(_CommandForm(client, command))
    elif command.changes:  # Without a question, a few letters and Enter could stop the server.
        client.open(Confirm(client, f"Run `{command.name}`?", command.help, run))
    else:
        run()


class _CommandForm(Form):
    def __init__(self, client: Client, command: Command) -> None:
        self._command = command
        self._params = {param.name.replace("_", " "): param for param in command.params}
        inputs = {label: _input(client, param) for label, param in self._params.items()}
        super().__init__(client, f"{command.name} · {command.help}", inputs, self._call)

    def note(self) -> Line:
        return [("muted", self._params[self.label].help)]

    async def _call(self, values: dict[str, str]) -> None:
        context = self.client.context
        typed = {param.name: values[label] for label, param in self._params.items()}
        is_afar = any(routed(context.paths, self._command, typed))
        given = {p.name: _value(context, p, typed[p.name], is_afar) for p in self._command.params}
        await show_result(self.client, self._command, given)


def _input(client: Client, param: Param) -> Input:
    if param.kind == "flag":
        return ChoiceField(lambda: ("no", "yes"))
    if param.choices and not param.many:
        return ChoiceField(lambda: param.choices if param.required else (_UNSET, *param.choices))
    focused = client.session if param.name == "session" and param.required else None
    name = focused.name if focused else ""
    name = qualified(focused.machine, name) if focused and focused.machine else name
    return Field(name, "" if param.required else "optional")


def _value(context: Context, param: Param, text: str, is_afar: bool) -> object:
    def absolute(path: str) -> str:
        if is_afar:  # That machine knows its own folders.
            return path.strip()
        return os.path.join(context.cwd, expanded(path.strip(), context.env))

    if param.kind == "flag":
        return text == "yes"
    if not text.strip() or (param.choices and text == _UNSET):
        return None
    kinds: dict[str, Callable[[str], object]] = {"int": int, "float": float, "path": absolute}
    convert = kinds.get(param.kind, str)
    try:
        return [convert(word) for word in shlex.split(text)] if param.many else convert(text)
    except ValueError as error:
        raise UsageError(f"`{param.name}` cannot be `{text}`: {error}") from error
