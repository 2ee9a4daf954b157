"""The files with which a worker could make a check pass without doing the step."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

_TEST = r"(^|[/._-])(tests?|specs?|testdata|fixtures?|snapshots?|conftest|e2e)([/._-]|$)"
_BUILD = (
    r"(^|/)(\.github|\.ci|\.circleci|\.husky)/|\.(mk|cmake|gradle|gradle\.kts|bazel|csproj|snap)$"
    r"|(^|/)((gnu)?makefile|justfile|rakefile|gemfile|dockerfile|jenkinsfile|taskfile\.ya?ml"
    r"|cmakelists\.txt|meson\.build|pom\.xml|build\.(rs|sbt|zig|sh)|cargo\.toml|go\.mod|mix\.exs"
    r"|package\.json|composer\.json|tsconfig.*\.json|.*\.config\.[cm]?[jt]s|\.eslintrc.*"
    r"|pyproject\.toml|setup\.(py|cfg)|(tox|pytest|mypy)\.ini|noxfile\.py|\.?ruff\.toml"
    r"|requirements.*\.txt|\.gitlab-ci\.yml|\.pre-commit-config\.yaml|\.gitignore)$"
)
_NAMED_CLASS = r"[a-z](Tests?|Spec)\.\w+$"


def sensitive_files(files: Iterable[str], checks: Iterable[str]) -> list[str]:
    """Tests, build files, and any script that a check runs."""
    words = {word.removeprefix("./") for check in checks for word in re.findall(r"[\w./-]+", check)}
    scripts = (".sh", ".bash", ".py", ".js", ".rb", ".pl", "")
    return [
        path
        for path in files
        if re.search(f"{_TEST}|{_BUILD}", path, re.IGNORECASE)
        or re.search(_NAMED_CLASS, path)
        or (path in words and PurePosixPath(path).suffix in scripts)
    ]
