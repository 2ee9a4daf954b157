"""Where termdeck keeps its files."""

from pathlib import Path

from xdg_base_dirs import xdg_config_home, xdg_data_home, xdg_state_home


def private_folder(folder: Path) -> Path:
    """Create `folder` and its missing parents, readable by the user alone."""
    if not folder.is_dir():
        if not folder.parent.exists():
            private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


class Paths:
    """The XDG folders, as the environment names them now. Nothing is created here."""

    # No dataclass: importing that module would add a third to the client's start-up time.
    def __init__(self) -> None:
        self.config = xdg_config_home() / "termdeck"
        self.data = xdg_data_home() / "termdeck"
        self.state = xdg_state_home() / "termdeck"

        self.config_file = self.config / "config.toml"
        self.user_themes = self.config / "themes"
        self.database = self.data / "termdeck.db"
        self.transcript_database = self.data / "transcripts.db"
        self.checkpoints = self.data / "checkpoints"
        self.sessions = self.data / "sessions"
        self.worktrees = self.data / "worktrees"
        self.machines = self.data / "machines"
        self.server_log = self.state / "server.log"
        self.keeper_log = self.state / "keeper.log"

        # XDG_RUNTIME_DIR is emptied at logout and differs between logins, and a keeper whose
        # socket is gone can never be reached again. So the sockets live beside the data.
        self.run = self.data / "run"
        self.server_socket = self.run / "server.sock"
        self.server_lock = self.run / "server.lock"
        self.keeper_socket = self.run / "keeper.sock"
        self.keeper_lock = self.run / "keeper.lock"

    def session_folder(self, session_id: str) -> Path:
        """Holds one session's output log and screen snapshot."""
        return self.sessions / session_id
