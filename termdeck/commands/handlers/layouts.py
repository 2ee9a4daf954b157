import asyncio
from pathlib import Path

from termdeck.commands.approving import calling_agent, check_is_user
from termdeck.commands.context import Context
from termdeck.commands.handlers.resume import chosen_folder
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import MASK
from termdeck.core.text import one_line, plural
from termdeck.deck.tiling import panes
from termdeck.layouts.choosing import ChosenLayout, choose
from termdeck.layouts.file import as_toml
from termdeck.layouts.finding import layout_paths
from termdeck.layouts.memory import LayoutMemory
from termdeck.layouts.opening import LayoutOpening
from termdeck.layouts.planning import plan
from termdeck.layouts.saving import save
from termdeck.workspace.root import workspace_root


async def layout_save(context: Context, name: str, tab: list[int]) -> str:
    """From the deck it saves what that shows, which may be one project."""
    tabs, client = context.deck.tabs, context.client
    if client and not tab:
        trees = [(one.name, tabs.tree(client, one)) for one in tabs.within(client)]
    else:
        trees = [(one.name, one.root) for one in [*map(tabs.numbered, dict.fromkeys(tab))] or tabs]
    saved = await save(context.deck, name, trees, context.env)
    mirrors = context.deck.sessions.remote
    remote = [mirrors[id] for _, tree in trees for id in panes(tree) if id in mirrors]
    if remote and not context.alone:
        context.notice(
            f"left out {plural(len(remote), 'pane')} of other machines; "
            f"`termdeck layout save {name} --on {remote[0].machine}` saves that one's"
        )
    if saved.lacks_secrets:
        context.notice(f"a secret was left out; in {saved.path}, put a variable for {MASK}")
    if saved.doubted:
        lines = ", ".join(f"`{one_line(line, 40)}`" for line in saved.doubted)
        context.notice(
            f"{lines} may have had variables or redirections, so the layout types that without "
            f"Enter; check {saved.path}"
        )
    kept = f"; the earlier one is now {saved.earlier.name}" if saved.earlier else ""
    return f"saved {plural(saved.panes, 'pane')} to {saved.path}{kept}"


async def _chosen(context: Context, name: str | None, cwd: str | None) -> ChosenLayout:
    root = await chosen_folder(context, cwd)
    return await choose(context.deck, name, context.cwd, context.env, root)


async def layout_up(context: Context, name: str | None, cwd: str | None) -> dict[str, object]:
    chosen = await _chosen(context, name, cwd)
    opening = LayoutOpening(context.deck, chosen, context.env, context.viewpoint)
    started, kept, left_out = await opening.run(focus=not calling_agent(context))
    there = f"; {len(kept)} open already" if kept else ""
    told = f"started {plural(len(started), 'pane')}{there}" if started else "up already"
    if left_out:
        told += f"; left out {plural(left_out, 'pane')} whose worktree is gone"
    return {
        "name": chosen.file.name,
        "started": [session.id for session in started],
        "kept": [session.id for session in kept],
        "summary": f"{chosen.file.name}: {told}",
    }


async def layout_list(context: Context) -> list[dict[str, object]]:
    deck = context.deck
    workspace = await asyncio.to_thread(workspace_root, Path(context.cwd))
    rows = []
    for name, path in (await asyncio.to_thread(layout_paths, deck.paths, workspace)).items():
        row: dict[str, object] = {"name": name, "file": str(path), "tabs": None, "panes": None}
        try:
            chosen = await choose(deck, name, context.cwd, context.env)
            tabs = await asyncio.to_thread(plan, chosen.file, deck.profiles, chosen.root)
        except TermdeckError as error:
            rows.append(row | {"status": "broken", "problem": str(error)})
            continue
        status = "accepted" if chosen.accepted else "not accepted"
        row |= {"tabs": len(tabs), "panes": sum(len(tab.panes) for tab in tabs), "problem": None}
        rows.append(row | {"status": status if chosen.file.from_repository else "yours"})
    return rows


async def layout_show(context: Context, name: str | None, cwd: str | None) -> dict[str, object]:
    """The text is written anew, so that no comment or gap can push a command out of sight."""
    chosen = await _chosen(context, name, cwd)
    file = chosen.file
    await asyncio.to_thread(plan, file, context.deck.profiles, chosen.root)
    return {
        "name": file.name,
        "file": str(file.path),
        "accepted": chosen.accepted,
        "code": file.code,
        "text": as_toml(file.layout),
    }


async def layout_accept(
    context: Context, name: str | None, cwd: str | None, code: str | None
) -> str:
    check_is_user(context, "only the user accepts a layout")
    chosen = await _chosen(context, name, cwd)
    file = chosen.file
    if not file.from_repository:
        return f"{file.name} is your own, and needs no accepting"
    if code and code != file.code:
        raise TermdeckError(f"{file.name} has changed since it was shown; read it again")
    async with context.deck.part(LayoutMemory).changing() as memory:
        memory.accept(chosen.project, file.code)
    return f"{file.name} may run, until {file.path} changes"
