import asyncio
import re
from dataclasses import asdict
from pathlib import Path

from termdeck.commands.context import Context
from termdeck.commands.dispatch import run_command
from termdeck.commands.places import ChosenWorkspace, chosen_place
from termdeck.commands.registry import Registry
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.workspace.files import changing, quoting
from termdeck.workspace.files.contents import lines_of, read_text
from termdeck.workspace.files.listing import all_files
from termdeck.workspace.files.names import shown
from termdeck.workspace.files.search import FileQuery, FileSearch
from termdeck.workspace.files.trash import Trash
from termdeck.workspace.repository.patches import change_patch, find_hunk
from termdeck.workspace.repository.status import read_status

Where = str | None


def file_list(context: Context, **where: Where) -> list[str]:
    return sorted(all_files(chosen_place(context, **where).root))


def file_show(context: Context, path: str, **where: Where) -> str:
    place = chosen_place(context, **where)
    return "\n".join(lines_of(read_text(place.root, place.name(path))))


def file_search(
    context: Context,
    text: str,
    regex: bool,
    word: bool,
    glob: list[str],
    limit: int | None,
    **where: Where,
) -> list[dict[str, object]]:
    search = FileSearch(
        chosen_place(context, **where).root, FileQuery(text, regex, word, tuple(glob))
    )
    return [hit._asdict() for hit in search.hits(limit)]


def file_create(context: Context, path: str, **where: Where) -> str:
    place = chosen_place(context, **where)
    return changing.create(place.root, place.name(path), folder=path.endswith("/"))


def file_move(context: Context, path: str, to: str, **where: Where) -> str:
    place = chosen_place(context, **where)
    source = place.name(path)
    into = f"{to}{source.rpartition('/')[2]}" if to.endswith("/") else to
    return changing.move(place.root, source, place.name(into))


def file_trash(context: Context, path: str, **where: Where) -> str:
    place = chosen_place(context, **where)
    return Trash(context.paths).add(place.root, place.name(path))


def file_trashed(context: Context, all: bool, **where: Where) -> list[dict[str, object]]:
    root = None if all else chosen_place(context, **where).root
    return [asdict(item) for item in Trash(context.paths).items(root)]


def file_restore(context: Context, item: str, to: str | None, **where: Where) -> str:
    """An id is known in any folder, and its item goes back to its own workspace."""
    place, trash = chosen_place(context, **where), Trash(context.paths)
    found = next((one for one in trash.items() if one.id == item), None)
    found = found or next((x for x in trash.items(place.root) if x.path == place.name(item)), None)
    if found is None:
        raise TermdeckError(f"{shown(item)} is not in the trash; see `termdeck file trashed --all`")
    if to:
        return trash.restore(found, place.root, place.name(to))
    path = trash.restore(found, Path(found.workspace), found.path)
    return path if found.workspace == str(place.root) else f"{found.workspace}/{path}"


async def file_send(
    context: Context,
    recipient: str,
    path: str,
    comment: str,
    lines: str | None,
    hunk: str | None,
    **where: Where,
) -> object:
    if lines and hunk:
        raise UsageError("give --lines or --hunk, not both")
    record = context.deck.sessions.record(recipient)
    place = await asyncio.to_thread(chosen_place, context, **where)
    folder = record.with_typed_agent().cwd
    quote = await asyncio.to_thread(_quote, place, path, folder, lines, hunk)
    prompt = {"session": record.id, "text": quote + comment}
    return await run_command(Registry()["prompt"], context, prompt)


def _quote(
    place: ChosenWorkspace, given: str, folder: str, lines: str | None, hunk: str | None
) -> str:
    path = place.name(given)
    name = quoting.named(place.root / path, folder)
    if hunk:
        changes = read_status(place.root, path).changes[:1]
        patch = "".join(change_patch(place.root, one, not one.unstaged) for one in changes)
        return quoting.quote_hunk(name, find_hunk(patch, hunk).text)
    if not lines:
        changing.existing(place.root, path)
        return quoting.quote_file(name)
    if not (found := re.fullmatch(r"([1-9]\d{0,8})(?:-([1-9]\d{0,8}))?", lines)):
        raise UsageError("--lines takes a number or a range, such as 12 or 12-20")
    first, last = int(found[1]), int(found[2] or found[1])
    if not (chosen := lines_of(read_text(place.root, path))[first - 1 : last]):
        raise TermdeckError(f"{shown(path)} has no lines {lines}")
    return quoting.quote_lines(name, first, chosen)
