"""Guess a project's check and setup commands from the files at its top. It blocks."""

import re
from contextlib import suppress
from pathlib import Path

from termdeck.config.files import read_text
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.project import Project

_NODE = (("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"))
# A file, what it must hold, and the command. The project's own entry points come first.
_CHECKS = (
    ("Makefile", r"^check\s*:(?!=)", "make check"),
    ("Makefile", r"^test\s*:(?!=)", "make test"),
    ("justfile", r"^test\b.*:", "just test"),
    ("package.json", r'"test"\s*:\s*"(?!echo \\"Error)', "{node} run test"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("uv.lock", r'"pytest"', "uv run pytest"),
    ("pyproject.toml", "pytest", "pytest"),
    ("pytest.ini", "", "pytest"),
    ("tox.ini", "", "tox"),
    ("mix.exs", "", "mix test"),
    ("gradlew", "", "./gradlew test"),
    ("pom.xml", "", "mvn test"),
)
_SETUPS = (
    ("package.json", "", "{node} install"),
    ("uv.lock", "", "uv sync"),
    ("poetry.lock", "", "poetry install"),
    ("Gemfile", "", "bundle install"),
    (".gitmodules", "", "git submodule update --init --recursive"),
)


@dataclass(frozen=True)
class ProposedSettings:
    """What a wizard offers: the stored settings, or else the suggestions."""

    agent: str
    check: str
    setup: str
    cap: str


def proposal(project: Project) -> ProposedSettings:
    stored, root = project.settings, Path(project.folder)
    return ProposedSettings(
        stored.get("default_agent", ""),
        " && ".join(stored.get("check", ())) or suggested_check(root),
        stored.get("setup") or _first(root, _SETUPS),
        f"{stored['max_cost']:.2f}" if stored.get("max_cost") else "",
    )


def dollars(text: str) -> float | None:
    """0 for no text, and None for text that is no amount."""
    amount = text.strip().removeprefix("$").strip() or "0"
    return float(amount) if re.fullmatch(r"\d{1,9}(\.\d*)?|\.\d+", amount) else None


def suggested_check(root: Path) -> str:
    return _first(root, _CHECKS)


def _first(root: Path, clues: tuple[tuple[str, str, str], ...]) -> str:
    node = next((program for file, program in _NODE if (root / file).exists()), "npm")
    for file, pattern, command in clues:
        with suppress(TermdeckError):
            path = root / file
            if path.is_file() and (not pattern or re.search(pattern, read_text(path), re.M)):
                return command.format(node=node)
    return ""
