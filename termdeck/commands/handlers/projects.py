import asyncio
import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from termdeck.commands.context import Context
from termdeck.commands.tell_server import tell_server
from termdeck.config.layers import Layer, file_layer, merged
from termdeck.config.projects import checked, overrides, project_layers, project_settings
from termdeck.config.schema import canonical
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.project import Project
from termdeck.core.text import one_line
from termdeck.store.database import Database
from termdeck.store.projects import change_settings, load_projects, rename_project
from termdeck.store.sessions import load_sessions
from termdeck.workspace.projects.registry import (
    NAME_LIMIT,
    find_project,
    main_database,
    project_named,
    register_project,
)
from termdeck.workspace.projects.suggestions import suggested_check


def init(
    context: Context,
    cwd: str | None,
    name: str | None,
    agent: str | None,
    check: list[str],
    setup: str | None,
    layout: str | None,
    worktree_layout: str | None,
    max_cost: float | None,
    project_config_file: str | None,
    yes: bool,
) -> dict[str, object]:
    given = {"default_agent": agent, "check": check or None, "setup": setup, "max_cost": max_cost}
    given |= {"layout": layout, "worktree_layout": worktree_layout}
    layers = [file_layer(Path(context.cwd, project_config_file))] if project_config_file else []
    layers.append(Layer("init", {key: one for key, one in given.items() if one is not None}))
    wanted = checked(layers)
    changes = {key: getattr(wanted, key) for key in map(canonical, merged(layers))}
    if wanted.check is not None:
        changes["check"] = [command for command in wanted.check if command.strip()]
    if max_cost == 0:
        changes["max_cost"] = None  # Stored, 0 would also lift the cap under `[plans]`.
    if wanted.default_agent:
        changes["default_agent"] = known_agent(context, wanted.default_agent)
    settings = context.settings
    with main_database(context.paths) as database:
        project = register_project(database, Path(context.cwd, cwd or ""))
        for named in filter(None, (layout, worktree_layout)):
            from termdeck.layouts.finding import find_layout

            find_layout(context.paths, Path(project.folder), named)
        if name is not None:
            rename_project(database, project.id, _free_name(database, project, name))
        if yes and "check" not in changes and not project_settings(settings, project, {}).check:
            changes["check"] = [*filter(None, [suggested_check(Path(project.folder))])]
        empty: tuple[object, ...] = ("", [])
        change_settings(
            database, project.id, {k: None if v in empty else v for k, v in changes.items()}
        )
        project = project_named(load_projects(database), project.id)
    tell_server(context.paths, "project refresh")
    stored = asdict(checked(project_layers([], project, {})))
    hidden = [str(one) for one in overrides(settings.layers, project)]
    return {
        "id": project.id,
        "name": project.name,
        "folder": project.folder,
        **_listed(stored),
        "overridden": hidden,
    }


def known_agent(context: Context, name: str) -> str:
    from termdeck.agents.catalogue import load_profiles, profile_named

    return profile_named(load_profiles(context.settings), name).name


def _free_name(database: Database, project: Project, wanted: str) -> str:
    name = one_line(wanted, NAME_LIMIT + 1)
    if not 0 < len(name) <= NAME_LIMIT:
        raise UsageError(f"a project's name takes 1 to {NAME_LIMIT} printable characters")
    if any(p.name.lower() == name.lower() and p.id != project.id for p in load_projects(database)):
        raise TermdeckError(f"another project is named `{name}`; choose another name")
    return name


def _listed(fields: dict[str, object]) -> dict[str, object]:
    return {key: list(one) if isinstance(one, tuple) else one for key, one in fields.items()}


def project_list(context: Context) -> list[dict[str, object]]:
    tell_server(context.paths, "project refresh")
    with main_database(context.paths) as database:
        open_in = Counter(one.project for one in load_sessions(database) if not one.closed)
        return [
            _listed(asdict(one))
            | {"sessions": open_in[one.id], "exists": os.path.isdir(one.folder)}
            for one in load_projects(database)
        ]


def project_show(context: Context, project: str | None) -> dict[str, object]:
    tell_server(context.paths, "project refresh")
    with main_database(context.paths) as database:
        found = chosen_project(database, project, context.cwd)
    prints = {key: one for key, one in asdict(found).items() if key not in ("settings", "tip")}
    return _listed(prints | asdict(project_settings(context.settings, found, context.env)))


def chosen_project(database: Database, word: str | None, cwd: str) -> Project:
    projects, folder = load_projects(database), Path(cwd, os.path.expanduser(word or ""))
    if word and (any(word in (one.id, one.name) for one in projects) or not folder.is_dir()):
        return project_named(projects, word)
    if found := find_project(database, folder):
        return found
    raise TermdeckError(f"{one_line(str(folder))} is in no project; run `termdeck init` there")


def project_split(context: Context) -> str:
    with main_database(context.paths) as database:
        before = register_project(database, Path(context.cwd))
        project = register_project(database, Path(context.cwd), split=True)
    if project.id == before.id:
        raise TermdeckError(f"this is {project.name}'s main checkout; run this in the other clone")
    tell_server(context.paths, "project refresh")
    return f"this is now the project {project.name}"


async def project_switch(context: Context, project: str | None, all: bool) -> None:
    from termdeck.deck.projects import Projects

    if all and project:
        raise UsageError("give a project or --all, not both")
    deck, viewpoint = context.deck, context.viewpoint
    projects = deck.part(Projects)
    if far := next(
        (one for one in projects.remote.values() if project in (one.id, one.name)), None
    ):
        panes = [id for id, one in deck.sessions.remote.items() if one.record.project == far.id]
        deck.tabs.focus(viewpoint, deck.tabs.latest(viewpoint, panes))
    elif not all:
        await projects.settled()
        found = await projects.blocking(lambda store: chosen_project(store, project, context.cwd))
        panes = [one.id for one in deck.sessions if one.record.project == found.id]
        if not panes:
            if not await asyncio.to_thread(os.path.isdir, found.folder):
                raise TermdeckError(f"{found.folder} is gone; start a session where it now is")
            await _open_project(context, found.folder)
            panes = [*filter(None, [deck.tabs.focused(viewpoint)])]
        deck.tabs.focus(viewpoint, deck.tabs.latest(viewpoint, panes))
    viewpoint.one_project = not all
    deck.tabs.changed()


async def _open_project(context: Context, folder: str) -> None:
    """With its layout, or else a shell. A layout that cannot run must not keep the user out."""
    from termdeck.commands.dispatch import run_command
    from termdeck.commands.registry import Registry
    from termdeck.layouts.choosing import choose, project_layout
    from termdeck.layouts.opening import LayoutOpening

    deck, env = context.deck, context.env
    if not context.read_only and await project_layout(deck, folder, env):
        try:
            chosen = await choose(deck, None, folder, env)
            await LayoutOpening(deck, chosen, env, context.viewpoint).run(focus=True)
            return
        except TermdeckError as error:
            context.notice(str(error))
    shell = await run_command(Registry()["new"], context, {"cwd": folder, "tab": True})
    deck.tabs.focus(context.viewpoint, shell)


async def project_next(context: Context) -> str:
    return await _step(context, 1)


async def project_previous(context: Context) -> str:
    return await _step(context, -1)


async def _step(context: Context, step: int) -> str:
    """Returns the name of the project that is now shown."""
    from termdeck.deck.projects import Projects

    deck, viewpoint = context.deck, context.viewpoint
    tabs, projects = deck.tabs, deck.part(Projects)
    await projects.settled()
    names = {one.id: one.name for one in projects.in_use()}
    if not (order := list(names)):
        raise TermdeckError("no project has a pane; start a session first")
    here = tabs.project_of(tabs.focused(viewpoint) or "")
    there = order[(order.index(here) + step) % len(order)] if here in order else order[0]
    viewpoint.one_project = True
    tabs.focus(
        viewpoint, tabs.latest(viewpoint, [p for tab in tabs for p in tabs.panes_of(tab, there)])
    )
    return names[there]


async def project_refresh(context: Context) -> None:
    from termdeck.deck.projects import Projects

    await context.deck.part(Projects).refresh()
