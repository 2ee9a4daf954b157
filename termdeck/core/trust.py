"""The refusal to start an agent in a folder that it does not trust, and the question for it."""

import re
from pathlib import Path

from termdeck.core.errors import UsageError

_REFUSAL = re.compile(r"(\S+) needs your word to (.*); --trust agrees", re.DOTALL)


def trust_refusal(agent: str, folder: Path, cure: str = "") -> UsageError:
    what = f"trust {folder}, and run the hooks and servers that are set up there"
    return UsageError(f"{agent} needs your word to {what}; {cure or '--trust agrees'}")


def trust_question(refusal: str) -> str:
    """What to ask before trying again with `trust`; "" for any other error."""
    found = _REFUSAL.fullmatch(refusal)
    return f"Let {found[1]} {found[2]}?" if found else ""
