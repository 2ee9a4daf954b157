from collections.abc import Mapping
from typing import ClassVar

from termdeck.config.own_commands import EventHook, OwnCommand, check_names
from termdeck.config.project import ProjectSettings
from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class General:
    """Settings that stand before any table."""

    TABLE: ClassVar = ""

    theme: str = setting("terminal", "A built-in theme, or a file in `themes/` beside the config.")
    shell: str = setting("", "The program of a shell pane. Empty means `$SHELL`.")
    login_shell: bool = setting(True, "Start a shell pane as a login shell, as tmux does.")
    default_agent: str = setting(
        "", "What the new-agent dialog offers in a new project. Empty means the agent used last."
    )
    projects: Mapping[str, ProjectSettings] = setting(
        {}, "`[projects.NAME]` tables, each by a project's name, id or folder."
    )
    commands: Mapping[str, OwnCommand] = setting(
        {}, "`[commands.NAME]` tables: commands of your own.", check=check_names
    )
    hooks: tuple[EventHook, ...] = setting((), "`[[hooks]]` tables: what to run on an event.")


SECTION = General
