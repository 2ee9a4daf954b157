from collections.abc import Mapping
from typing import ClassVar

from termdeck.config.own_commands import EventHook, OwnCommand, check_names
from termdeck.config.project import ProjectSettings
from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class General:
    """These settings go at the top of the file, before any table."""

    TABLE: ClassVar = ""

    theme: str = setting("terminal", "A built-in theme, or a file in `themes/` beside the config.")
    shell: str = setting("", "The shell that a new pane runs. The default is `$SHELL`.")
    login_shell: bool = setting(True, "Start a shell pane as a login shell, as tmux does.")
    default_agent: str = setting(
        "",
        "The agent that the new-session dialog suggests in a new project. The default "
        "is the agent that you used last.",
    )
    projects: Mapping[str, ProjectSettings] = setting({}, "Settings for single projects.")
    commands: Mapping[str, OwnCommand] = setting({}, "Your own commands.", check=check_names)
    hooks: tuple[EventHook, ...] = setting((), "Commands that run when something happens.")


SECTION = General
