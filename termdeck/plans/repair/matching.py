"""Find a plan's steps in an edited copy of it."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from termdeck.plans.model import Step
from termdeck.plans.step_identity import instructions

_LIKENESS = 0.6
_MOST_COMPARISONS = 10_000
_KEYS: tuple[Callable[[Step], Hashable], ...] = (
    lambda step: (step.section, instructions(step), step.checks, step.files),
    lambda step: (step.section, instructions(step)),
    lambda step: (step.section, step.title),
    instructions,
    lambda step: step.title,
)
"""What steps are matched by, surest first. Position is not used, since a new step shifts it."""


def matched(old: Sequence[Step], new: Sequence[Step]) -> dict[str, Step]:
    """The earlier form of each new step that has one, by the new step's id."""
    found: dict[str, Step] = {}
    left = {step.id: step for step in old}
    for key in _KEYS:
        alike: dict[Hashable, deque[Step]] = defaultdict(deque)
        for step in left.values():
            alike[key(step)].append(step)
        for step in new:
            if step.id not in found and (candidates := alike[key(step)]):
                found[step.id] = left.pop(candidates.popleft().id)
    rest = [step for step in new if step.id not in found]
    if len(rest) * len(left) <= _MOST_COMPARISONS:
        scores = ((_likeness(was, now), now.id, was.id) for was in left.values() for now in rest)
        for score, now_id, was_id in sorted(scores, key=lambda one: -one[0]):
            if score >= _LIKENESS and now_id not in found and was_id in left:
                found[now_id] = left.pop(was_id)
    return found


def _likeness(was: Step, now: Step) -> float:
    same_checks = (was.checks, was.files) == (now.checks, now.files) and (was.checks or was.files)
    words = SequenceMatcher(None, was.title.lower().split(), now.title.lower().split()).ratio()
    letters = SequenceMatcher(None, was.title.lower(), now.title.lower()).ratio()
    return max(words, letters) + (0.45 if same_checks else 0) + (0.2 if was.id == now.id else 0)
