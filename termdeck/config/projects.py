"""A project's settings: the database, then each `projects` table, then the project's file."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from termdeck.config.dotted import Key, kind_at, plain, spelled, written
from termdeck.config.layers import DATABASE, Layer, file_layer, merged, with_sources
from termdeck.config.project import ProjectSettings
from termdeck.config.schema import ConfigProblems, Table, build, canonical, convert, refusal
from termdeck.config.settings import Settings
from termdeck.core.dataclass import dataclass
from termdeck.core.overrides import PROJECT_CONFIG_FILE
from termdeck.core.project import Project


@dataclass(frozen=True)
class HiddenSetting:
    """A stored setting that a file's `projects` table hides."""

    file: Path
    key: Key
    stored: object
    value: object

    def __str__(self) -> str:
        assignment = f"{spelled(self.key)} = {written(self.value)}"
        return f"{self.file}: {assignment} overrides the stored {written(self.stored)}"


def project_settings(
    settings: Settings, project: Project, env: Mapping[str, str]
) -> ProjectSettings:
    """`env` is that of whoever gave the command. It blocks."""
    return checked(project_layers(settings.layers, project, env))


def checked(layers: Sequence[Layer]) -> ProjectSettings:
    try:
        return build(ProjectSettings, merged(layers))
    except ConfigProblems as error:
        raise refusal(with_sources(layers, error.found)) from error


def project_layers(user: Sequence[Layer], project: Project, env: Mapping[str, str]) -> list[Layer]:
    layers = [Layer(DATABASE, project.settings)]
    layers += [Layer(one.source, table) for one in user for _, table in _tables(one, project)]
    if path := env.get(PROJECT_CONFIG_FILE):
        layers.append(file_layer(Path(path)))
    return layers


def overrides(user: Sequence[Layer], project: Project) -> list[HiddenSetting]:
    def meaning(name: str, value: object) -> object:
        return convert(kind_at(ProjectSettings, (name,)), value, name)

    return [
        HiddenSetting(layer.file, (*key, name), stored, value)
        for layer in user
        if layer.file
        for key, table in _tables(layer, project)
        for name, value in table.items()
        if (stored := project.settings.get(canonical(name))) is not None
        and meaning(name, stored) != meaning(name, value)
    ]


def _tables(layer: Layer, project: Project) -> Iterator[tuple[Key, Table]]:
    for top, tables in layer.table.items():
        if canonical(top) == "projects" and isinstance(tables, Mapping):
            for name, table in tables.items():
                if isinstance(table, Mapping) and _names(name, project):
                    yield (top, name), table


def _names(word: str, project: Project) -> bool:
    if word.startswith(("/", "~")):
        return os.path.realpath(os.path.expanduser(word)) in project.workspaces
    return word == project.id or plain(word) == plain(project.name)
