"""Why passing checks may not show that a step was done."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from termdeck.core.run import DoubtKind, Evidence, Review, StepRun
from termdeck.core.text import listed, one_line, plural
from termdeck.plans.proof.sensitive import is_build_file, is_test

Finding = tuple[DoubtKind, str]

HOLDS_ITS_TESTS = (".rs", ".zig")
"""Source files of these languages have their tests inside."""

_INNER_TESTS = re.compile(rb'^\s*(#\[cfg\(test\)\]|#\[(\w+::)?test\]|test ")', re.MULTILINE)
_SKIPS = re.compile(
    rb"\b(mark|pytest|unittest)\.(skip|xfail|importorskip|expectedFailure)|\bskipTest\(|SkipTest\b"
    rb"|\b(it|test|describe|context)\.(skip|only|todo|fixme)\b|^\s*[xf](it|describe|test)\b[( ]"
    rb"|\bt\.Skip|#\[ignore|@(Disabled|Ignore|skip)|^\s*(skip|exit 0)\b|__test__ *= *False"
    rb"|collect_ignore|pytest_(ignore_collect|collection_modifyitems)|--deselect|//go:build ignore"
    rb"|^\s*return( None| nil)?;?\s*(#|//|$)|\b(sys|os|process)\._?[eE]xit\(0?\)"
    rb"|\bpytest_(runtest_\w+|pyfunc_call|sessionfinish)\b|\btest(Match|\w+Patterns?)\b"
    rb"|^\s*(addopts|testpaths|norecursedirs|python_(files|classes|functions)) *="
)
_ADDED = re.compile(rb"^\+(?!\+\+ )(.*)", re.MULTILINE)
_TEST_NAME = re.compile(rb"^(?:async )?(?:def|class) ([Tt]est\w*)", re.MULTILINE)


def weakenings(
    folder: Path, sensitive: Sequence[str], originals: Mapping[str, bytes | None]
) -> Iterator[Finding]:
    """What the existing tests and build files have lost. It blocks.

    `originals` has each changed file that existed before, with None where no copy was kept.
    """
    # A new test cannot switch off the others. A new setting or plugin of their runner can.
    settings = (one for one in sensitive if is_build_file(one) or Path(one).name == "conftest.py")
    for path, old in {**dict.fromkeys(settings, b""), **originals}.items():
        file = folder / path
        new = file.read_bytes() if file.is_file() and not file.is_symlink() else None
        if path not in sensitive:
            old, new = _inner_tests(old or b""), _inner_tests(new or b"")
        is_build = is_build_file(path) and not is_test(path)
        loss = DoubtKind.BUILD_EDITED if is_build else DoubtKind.LOST_LINES
        if new is None and not file.exists():
            yield loss, f"{path} was deleted"
        elif old is None or new is None:
            yield loss, f"{path} was replaced"
        elif lost := (_lines(old) - _lines(new)).total():
            yield loss, f"{path} lost {plural(lost, 'line')}"
        elif any(map(_SKIPS.search, _lines(new) - _lines(old))):
            yield DoubtKind.CHECK_CHANGED, f"{path} gained a line that may skip tests"
        elif _redefined(new) > _redefined(old):
            yield DoubtKind.CHECK_CHANGED, f"{path} defines a test again, which hides the first"


def undoes(patch: Path, folder: Path, originals: Mapping[str, bytes | None]) -> bool:
    """Whether most of the lines that an earlier `patch` added have gone. It blocks."""
    old = _lines(b"\n".join(filter(None, originals.values())))
    files = (folder / path for path in originals)
    new = _lines(b"\n".join(file.read_bytes() for file in files if file.is_file()))
    added = _lines(b"\n".join(_ADDED.findall(patch.read_bytes())))
    return (added & (old - new)).total() * 2 > added.total()


def lack_of_proof(
    checks: Sequence[str], turned: Sequence[str], own: Sequence[str]
) -> list[Finding]:
    """The doubt that remains unless one of the step's own checks has turned green.

    `turned` are the checks that failed before the work and pass now. `own` are those among them
    that no other step's work can account for.
    """
    if not checks:
        return [(DoubtKind.NO_CHECK, "it has no check")]
    if not turned:
        return [(DoubtKind.GREEN_ALREADY, "its checks passed before the work as well")]
    if not own:
        return [
            (DoubtKind.SHARED_CHECK, f"{quoted(turned)} passes now, but is not this step's own")
        ]
    return []


def conclude(step: StepRun, evidence: Evidence) -> None:
    """Say of a step whose work lands whether it is verified, and why."""
    doubts = [doubt for doubt in evidence.doubts or () if doubt.step == step.id]
    review = last_review(step.id, evidence)
    turned = f"{quoted(evidence.turned.get(step.id, ()))} failed before it and passed after it"
    step.grounds = listed([doubt.text for doubt in doubts], joint="; ") or turned
    step.proven = bool(review.passed) if review else not doubts
    if review:
        step.grounds += f"; its reviewer {'passed it' if review.passed else 'gave no verdict'}"
    elif doubts:
        step.grounds += "; nobody reviewed it"
    latest = (one for one in evidence.checks if one.merged_onto == evidence.merged_onto)
    step.failing = [one.command for one in latest if one.excused]
    step.conclude()


def last_review(step: str, evidence: Evidence) -> Review | None:
    return next((one for one in reversed(evidence.reviews) if one.step == step), None)


def quoted(commands: Iterable[str]) -> str:
    return listed([f"`{one_line(command, 100)}`" for command in commands])


def _lines(content: bytes) -> Counter[bytes]:
    return Counter(filter(None, map(bytes.rstrip, content.splitlines())))


def _inner_tests(source: bytes) -> bytes:
    first = _INNER_TESTS.search(source)
    return source[first.start() :] if first else b""


def _redefined(content: bytes) -> int:
    names = _TEST_NAME.findall(content)
    return len(names) - len({*names})
