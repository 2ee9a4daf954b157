"""Keep the file tools inside the workspace, and out of `.git`."""

import os
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line
from termdeck.ralph.outcomes import GuardrailViolation, ToolFailure


@dataclass(frozen=True)
class PathBounds:
    root: Path
    added: tuple[Path, ...] = ()
    """Further folders that the user has granted. Like the root, they hold no symlink."""

    def inside(self, given: str) -> Path:
        """The real path of `given`. Raises GuardrailViolation if that is out of bounds."""
        if "\0" in given:
            raise ToolFailure("A path cannot hold a NUL character.")
        named = os.path.expanduser(given) if given.startswith("~/") else given
        path = Path(os.path.realpath(self.root / named))
        if not any(path.is_relative_to(folder) for folder in (self.root, *self.added)):
            raise GuardrailViolation(f"`{one_line(given)}` leads outside the workspace {self.root}")
        return path

    def writable(self, given: str, follow: bool = True) -> Path:
        """Like `inside`, but `.git` is refused too. Without `follow`, a symlink means itself."""
        if not follow and os.path.islink(named := self.root / given) and given[-1] != "/":
            path = self.inside(str(named.parent)) / named.name
        else:
            path = self.inside(given)
        # Compared in lower case, since macOS's file system ignores case.
        names = (Path(self.name(one)) for one in (path, self.root / given))
        parts = {part.lower() for name in names for part in name.parts}
        if ".git" in parts or path.is_relative_to(os.path.realpath(self.root / ".git")):
            raise GuardrailViolation(f"`{one_line(given)}` is in .git, which ralph never writes to")
        return path

    def name(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)
