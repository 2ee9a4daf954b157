"""Edit a file, or some text, with the user's editor in a tab of its own."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from termdeck.commands.helper_panes import run_in_helper_pane
from termdeck.core.decoding import NotText, decode
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import private_folder
from termdeck.core.session import EndReason
from termdeck.deck.session import Session
from termdeck.ui.client import Client
from termdeck.ui.view import View
from termdeck.ui.widgets.field import Field

# Through a shell, since the variable may hold arguments. The file's name stays an argument.
_SCRIPT = 'exec ${VISUAL:-${EDITOR:-vi}} "$@"'
_TAKE_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_TAKE_COLON = ("hx", "helix", "subl", "zed")


def at_line(editor: str, path: Path, line: int) -> list[str]:
    """The arguments that open `path` at a line. Most editors take vi's."""
    program = os.path.basename(next(iter(editor.split()), ""))
    if not line:
        return [str(path)]
    if program in _TAKE_GOTO:
        return ["--goto", f"{path}:{line}"]
    return [f"{path}:{line}"] if program in _TAKE_COLON else [f"+{line}", str(path)]


async def edit_file(client: Client, path: Path, line: int = 0) -> None:
    """Returns when the editor has exited, with the focus back where it was."""
    client.back_to_panes()
    editor = client.context.env.get("VISUAL") or client.context.env.get("EDITOR", "")
    command = ["sh", "-c", _SCRIPT, "sh", *at_line(editor, path, line)]
    ended = await run_in_helper_pane(client.context, "editor", command)
    if ended.exit_code == 127:
        raise TermdeckError("your editor was not found; set $EDITOR, and attach again")
    if ended.end_reason is EndReason.FAILED:  # What it saved before that still counts.
        client.say(f"your editor ended with exit {ended.exit_code}", error=True)


@contextmanager
def views_aside(client: Client, home: Session | None) -> Iterator[None]:
    """Hide the open views during the block. They return unless the user has left `home`."""
    views, client.views = client.views, []
    client.redraw()
    try:
        yield
    finally:
        is_back = client.session is home or bool(home and home.record.closed)
        only_dialogs = all(view.dims_behind for view in client.views)
        if is_back and only_dialogs and not client.ended.done():
            client.views = views + client.views
        else:
            for view in views:
                view.closed()
        client.redraw()


async def edit_text(client: Client, text: str, name: str) -> str:
    """The file is named after `name`, so that `left_in_editor` finds it after a restart."""
    path = _text_file(client, name)

    def write() -> None:
        try:
            private_folder(path.parent)
            path.write_text(text, "utf-8", "replace")
        except OSError as error:
            raise TermdeckError(f"cannot write {path} for your editor: {error.strerror}") from error

    # An earlier text that could not be decoded is opened again, so that it can be saved anew.
    with suppress(NotText):
        await left_in_editor(client, name)
        await asyncio.to_thread(write)
    await edit_file(client, path)
    edited = await left_in_editor(client, name)
    return text if edited is None else edited


async def edit_field(view: View, field: Field, name: str) -> None:
    """Edit the text of a view's field, and open the view again whatever happens."""
    try:
        field.set_text((await edit_text(view.client, field.text, name)).rstrip("\n"))
    finally:
        view.client.open(view)


async def left_in_editor(client: Client, name: str) -> str | None:
    """Take the text that an editor has saved under `name`, if any. An unreadable file stays."""
    path = _text_file(client, name)

    def take() -> str | None:
        try:
            text = decode(path.read_bytes(), str(path))
        except FileNotFoundError:
            return None
        # A client that has left can show the text to nobody, so it stays for the next one.
        if not client.ended.done():
            path.unlink(missing_ok=True)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    return await asyncio.to_thread(take)


def _text_file(client: Client, name: str) -> Path:
    return client.deck.paths.data / "editing" / f"{name}.md"
