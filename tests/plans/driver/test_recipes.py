"""The programs behind a check that goes through a task runner."""

import json

import pytest

from termdeck.plans.driver.recipes import programs_behind

MAKEFILE = """\
PYTHON ?= python3
.PHONY: check lint test
check: lint test  # everything
lint:
\t@ruff check \\
\t  src

\t# mypy is too slow
\t-$(PYTHON) -m pyflakes .
test: .venv
\tCI=1 uv run pytest -q
\tdocker compose down
\t$(UNKNOWN) x
.venv:
\tpip install -e .
loop:
\t$(MAKE) loop lint
deploy:
\tfly deploy
"""
SCRIPTS = {"test": "jest --ci && npm run lint", "lint": "eslint .", "release": "np"}


@pytest.mark.parametrize(
    ("check", "programs"),
    [
        ("make lint", ["ruff", "python3"]),
        ("make -s test", ["uv run pytest", "CI=1 uv run pytest"]),
        ("make check", ["ruff", "python3", "uv run pytest", "CI=1 uv run pytest"]),
        ("make loop", ["ruff", "python3"]),
        ("npm test", ["jest", "npx jest", "eslint", "npx eslint"]),
        ("make -C docs lint", []),
        ("cd web && npm test", []),
        ("npm run missing", []),
        ("just lint", []),
        ("make $(cat target)", []),
    ],
)
def test_only_the_programs_that_the_check_runs_are_found(tmp_path, check, programs):
    (tmp_path / "Makefile").write_text(MAKEFILE)
    (tmp_path / "package.json").write_text(json.dumps({"scripts": SCRIPTS}))
    assert programs_behind([check], tmp_path) == programs
