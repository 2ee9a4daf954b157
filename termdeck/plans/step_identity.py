"""What makes a step the same one, in a plan that has been edited since."""

import hashlib
import json
import re

from termdeck.plans.model import Plan, Step
from termdeck.plans.parsing.blocks import BOX

_NUMBERING = re.compile(r"^(?:[^\W\d]+ )?\d+(?:[.:)]| [-–—]) (?=\S)")


def unticked(text: str) -> str:
    """Its words, without the marks that a run adds."""
    return " ".join(BOX.sub("", text).replace("✅", "").split())


def instructions(step: Step) -> str:
    """What it asks for, apart from its checks, its ticks and where its lines break."""
    text = "\n".join([step.title, step.detail, *step.criteria])
    for check in (*step.checks, *step.files):
        text = re.sub(rf"`+(?:accept(?:-file)?:)?\s*{re.escape(check)}\s*`+", "", text)
    return " ".join(word for word in unticked(text).split() if word not in ("-", "*"))


def step_key(plan: Plan, step: Step) -> str:
    """A step's key, which stays the same when the file moves or steps are added around it."""
    section = _NUMBERING.sub("", unticked(step.section))
    parts = (plan.title, section, instructions(step), step.twin, step.checks, step.files)
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
