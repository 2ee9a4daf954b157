from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from termdeck.agents.catalogue import load_profiles
from termdeck.commands.context import Context
from termdeck.commands.handlers.projects import known_agent
from termdeck.commands.tell_server import tell_server
from termdeck.config.dotted import Key, kind_at, plain_key, spelled, split_key, typed, written
from termdeck.config.files import parse_toml
from termdeck.config.layers import DATABASE, DEFAULT, Layer, sources
from termdeck.config.project import ProjectSettings
from termdeck.config.projects import HiddenSetting, checked, overrides, project_layers
from termdeck.config.schema import ConfigError, refusal, unknown
from termdeck.config.sections.general import General
from termdeck.config.settings import Settings, load_layers, settings_of, value_of
from termdeck.config.themes import load_theme
from termdeck.config.values import PROJECT, SettingValue, project_values, user_values
from termdeck.core.errors import TermdeckError
from termdeck.core.keys import normalise_key
from termdeck.core.project import Project
from termdeck.core.text import visible
from termdeck.store.documents import save_document
from termdeck.store.projects import change_settings, load_projects
from termdeck.store.settings import SETTINGS_DOCUMENT
from termdeck.workspace.projects.registry import find_project, main_database, register_project

_SECRET = ("notifications", "urls")


def config_show(context: Context, table: str | None, changed: bool) -> list[dict[str, object]]:
    values = _under(context, split_key(table)) if table else _values(context)
    return [
        {"key": spelled(one.key), "value": _masked(one), "source": one.source}
        for one in values
        # The keys are hundreds, so their defaults come only when asked for.
        if one.source != DEFAULT or not (changed or (one.key[0] == "keys" and not table))
    ]


def _masked(one: SettingValue) -> object:
    if one.key == _SECRET:
        return [url.partition("://")[0] + "://…" for url in one.value]
    return one.value


def config_get(context: Context, key: str) -> object:
    wanted = split_key(key)
    values = _under(context, wanted)
    if len(values[0].key) == len(wanted):
        return values[0].value
    return {spelled(one.key[len(wanted) :]): one.value for one in values}


def _values(context: Context) -> list[SettingValue]:
    settings = settings_of(load_layers(context.paths, context.env))
    layers = project_layers(settings.layers, _project_here(context), context.env)
    return [*user_values(settings), *project_values(layers)]


def _project_here(context: Context) -> Project:
    """The current project, or a stand-in for an unregistered one, which files may configure."""
    folder = Path(context.cwd).resolve()
    with main_database(context.paths) as database:
        found = find_project(database, folder) if folder.is_dir() else None
    return found or Project("", folder.name, str(folder), 0, (str(folder),))


def _under(context: Context, key: Key) -> list[SettingValue]:
    values = _values(context)
    if found := [one for one in values if plain_key(one.key[: len(key)]) == plain_key(key)]:
        return found
    table = plain_key(key[:-1])
    beside = (one.key[len(table) :] for one in values if plain_key(one.key[: len(table)]) == table)
    names = dict.fromkeys(spelled((*key[:-1], rest[0])) for rest in beside if rest)
    raise unknown("setting", "", spelled(key), names, (spelled(one.key) for one in values))


def config_set(context: Context, key: str, value: str, stored: bool) -> str | None:
    if visible(key + value) != key + value:
        raise ConfigError("a setting cannot hold a control character, or bytes that are not UTF-8")
    where = split_key(key)
    if plain_key(where)[0] == PROJECT:
        return _change_project(context, where, typed(value, kind_at(ProjectSettings, where[1:])))
    return _change(context, where, value_of(where, value), stored)


def config_unset(context: Context, key: str, stored: bool) -> str | None:
    where = split_key(key)
    if plain_key(where)[0] == PROJECT:
        return _change_project(context, where, None)
    return _change(context, where, None, stored)


def config_bind(context: Context, action: str, key: str, add: bool) -> str | None:
    from termdeck.config.rebinding import bind_key

    told = []

    def changes(settings: Settings) -> Mapping[Key, object]:
        found, loss = bind_key(settings, split_key(action), normalise_key(key), add)
        told.append(loss)
        return found

    return change_file(context, changes) or told[0] or None


def saved_settings(context: Context) -> Settings:
    """Those of the database and config.toml, without what overrides them for this command."""
    layers = load_layers(context.paths, context.env)
    return settings_of(layers[: _place_of(layers, str(context.paths.config_file)) + 1])


def change_file(
    context: Context, changes: Callable[[Settings], Mapping[Key, object]]
) -> str | None:
    """Make the changes that follow from the saved settings: all of them, or none."""
    return _save(context, lambda: changes(saved_settings(context)), stored=False)


def _place_of(layers: list[Layer], source: str) -> int:
    return [layer.source for layer in layers].index(source)


def _change(context: Context, key: Key, value: object, stored: bool) -> str | None:
    return _save(context, lambda: {key: value}, stored)


def _save(context: Context, wanted: Callable[[], Mapping[Key, object]], stored: bool) -> str | None:
    """Returns a warning, if the changes have been saved but do not hold."""
    import tomlkit

    from termdeck.config.editing import changed_file, changed_text, locked, save

    paths = context.paths
    with locked(paths):
        changes = wanted()
        # Problems are compared without their lines, which a change moves.
        before = [replace(layer, text="") for layer in load_layers(paths, context.env)]
        at = _place_of(before, DATABASE if stored else str(paths.config_file))
        text = (
            changed_text(tomlkit.dumps(before[at].table), changes)
            if stored
            else changed_file(paths.config_file, changes)
        )
        changed = replace(before[at], table=parse_toml(text))
        if changed.table == before[at].table and list(changes.values()) == [None]:
            raise ConfigError(
                f"`{spelled(*changes)}` is not set in {changed.source}; see `termdeck config show`"
            )
        # Check with and without the higher layers, which a later command may not have. Only new
        # problems count, so that a broken config can be mended one setting at a time.
        after = [*before[:at], changed, *before[at + 1 :]]
        for depth in (at + 1, len(after)):
            old = _problems(context, before[:depth])
            if new := [line for line in _problems(context, after[:depth]) if line not in old]:
                raise refusal([*new[:-1], f"{new[-1]}; nothing was changed"])
        if stored:
            with main_database(paths) as database:
                save_document(database, SETTINGS_DOCUMENT, changed.table)
        else:
            save(paths.config_file, text)
    try:
        tell_server(paths, "server reload")
    except TermdeckError as error:
        return f"saved, but the server refused the settings: {error}"
    deciding = sources(after)
    for key, value in changes.items():
        source = deciding.get(plain_key(key), changed.source)
        if value is not None and source != changed.source:
            return f"saved, but {source} overrides it"
    return None


def _change_project(context: Context, key: Key, value: object) -> str | None:
    _under(context, key)
    if len(key) != 2:
        raise ConfigError("name one of the project's settings, such as `project.check`")
    name = plain_key(key)[1]
    if value is not None:
        value = getattr(checked([Layer(PROJECT, {name: value})]), name)
    if name == "default_agent" and value:
        value = known_agent(context, str(value))
    with main_database(context.paths) as database:
        change_settings(database, register_project(database, Path(context.cwd)).id, {name: value})
    hidden = overrides(context.settings.layers, _project_here(context))
    return _override_notice([one for one in hidden if plain_key(one.key)[-1] == name]) or None


def _problems(context: Context, layers: list[Layer]) -> list[str]:
    try:
        settings = settings_of(layers)
    except ConfigError as error:
        return list(error.lines)
    found = []
    for check in (
        lambda: load_profiles(settings),
        lambda: load_theme(context.paths, settings[General].theme),
    ):
        try:
            check()
        except ConfigError as error:
            found.append(str(error))
    return found


def config_check(context: Context) -> str:
    if problems := _problems(context, load_layers(context.paths, context.env)):
        raise refusal(problems)
    _values(context)
    return _override_notice(all_overrides(context)) or "the settings are valid"


def all_overrides(context: Context) -> list[HiddenSetting]:
    layers = settings_of(load_layers(context.paths, context.env)).layers
    with main_database(context.paths) as database:
        return [one for project in load_projects(database) for one in overrides(layers, project)]


def _override_notice(hidden: list[HiddenSetting]) -> str:
    cure = "`termdeck config prune` removes these from the file, so that what is stored holds"
    return "\n".join([*map(str, hidden), cure]) if hidden else ""


def config_prune(context: Context) -> str:
    from termdeck.config.editing import changed_file, locked, save

    with locked(context.paths):
        hidden = all_overrides(context)
        by_file: defaultdict[Path, dict[Key, object]] = defaultdict(dict)
        for one in hidden:
            by_file[one.file][one.key] = None
        for file, changes in by_file.items():
            save(file, changed_file(file, changes))
    tell_server(context.paths, "server reload")
    removed = (f"{one.file}: removed {spelled(one.key)} = {written(one.value)}" for one in hidden)
    return "\n".join(removed) or "no file overrides a stored setting"
