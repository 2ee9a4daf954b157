"""The files with which a worker could make a check pass without doing the step."""

import re
from collections.abc import Iterable
from pathlib import Path

from termdeck.plans.proof.check_text import scripts_in

_TEST = (
    r"(^|[/._-])(tests?|specs?|testdata|fixtures?|snapshots?|conftest|e2e|golden|expected)"
    r"([/._-]|$)|\.(bats|feature|t)$|(^|/)__mocks__/"
)
_BUILD = (
    r"(^|/)(\.github|\.ci|\.circleci|\.husky|\.githooks|\.cargo|\.mvn)/"
    r"|\.(mk|cmake|gradle|gradle\.kts|bazel|bzl|csproj|snap)$"
    r"|(^|/)((gnu)?makefile(\.\w+)?|justfile|rakefile|gemfile|dockerfile|jenkinsfile"
    r"|taskfile\.ya?ml|cmakelists\.txt|meson\.build|pom\.xml|build\.(rs|sbt|zig|sh)|gradlew|mvnw"
    r"|cargo\.toml|go\.mod|mix\.exs|package\.json|composer\.json|deno\.jsonc?|tsconfig.*\.json"
    r"|.*\.(config|setup)\.([cm]?[jt]s|json)|\.(eslint|mocha|npm|coverage|pylint)rc.*|\.rspec"
    r"|\.(eslint|prettier|git)ignore|biome\.jsonc?|\.golangci\.\w+|phpunit\.xml.*|\.flake8"
    r"|pyproject\.toml|setup\.(py|cfg)|\.?(tox|pytest|mypy)\.(ini|toml)|pyrightconfig\.json"
    r"|(noxfile|sitecustomize|pytest|unittest)\.py|\.?ruff\.toml|requirements.*\.txt"
    r"|\.gitlab-ci\.yml|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml"
    r"|(run[_-]?)?(checks?|verify|validate|lint|ci|tests)\.(ba)?sh)$"
)
_PACKAGES = (
    r"(^|/)(package\.json|composer\.json|pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt"
    r"|Gemfile|mix\.exs)$|[.-]lock(\.json|\.yaml)?$"
)
_NAMED_CLASS = r"[a-z](Tests?|Spec)\.\w+$"
_DOCUMENT = r"(?!(.*/)?(tests?|testdata|fixtures?)/).*\.(md|rst)"


def sensitive_files(files: Iterable[str], checks: Iterable[str], folder: Path) -> list[str]:
    """Tests, build files, and any script that gives a check's verdict. It blocks."""
    scripts = {script for check in checks for script in scripts_in(check, folder)}
    absolute = [script for script in scripts if script.startswith("/")]
    return [
        path
        for path in files
        if is_test(path)
        or is_build_file(path)
        or path in scripts
        or any(script.endswith(f"/{path}") for script in absolute)
    ]


def is_test(path: str) -> bool:
    named = re.search(_TEST, path, re.IGNORECASE) or re.search(_NAMED_CLASS, path)
    return bool(named) and not re.fullmatch(_DOCUMENT, path)


def is_build_file(path: str) -> bool:
    return bool(re.search(_BUILD, path, re.IGNORECASE))


def lists_packages(path: str) -> bool:
    return bool(re.search(_PACKAGES, path))
