"""Command lines whose secrets were masked when they were stored, and how to get those back.

The keeper holds the real ones in memory. Once it has gone too, only the user can give them again.
"""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import MASK
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck

SECRET_VARIABLE = "TERMDECK_SECRET"
"""A variable and not an option, since every user of the machine can read arguments."""

_FIELD = "WORDS"


async def hold_words(deck: Deck, owner: str, words: Sequence[str]) -> None:
    """With no `words`, the keeper lets go of them."""
    with suppress(TermdeckError):  # The keeper has died, and the next start holds them again.
        await deck.keeper.hold(f"{owner}-command", {_FIELD: json.dumps(words)} if words else {})


async def held_words(deck: Deck, owner: str) -> list[str]:
    with suppress(TermdeckError):
        return list(json.loads((await deck.keeper.held(f"{owner}-command")).get(_FIELD, "[]")))
    return []


def is_masked(words: Sequence[str]) -> bool:
    return any(MASK in word for word in words)


def unmasked(words: Sequence[str], env: Mapping[str, str], retry: str) -> list[str]:
    """`words` with the user's secrets in place of the masks. `retry` is the command to advise."""
    wanted = sum(word.count(MASK) for word in words)
    text = env.get(SECRET_VARIABLE, "")
    given = [text] if wanted == 1 and text else text.splitlines()
    if wanted and len(given) != wanted:
        what = "it" if wanted == 1 else f"all {wanted}, one to a line,"
        raise TermdeckError(
            f"a secret in its command was never stored, and is no longer in memory; give {what} "
            f"with `{SECRET_VARIABLE}=... {retry}`. The command: "
            f"{one_line(shlex.join(filter(None, words)), 500)}"
        )
    return [re.sub(re.escape(MASK), lambda _: given.pop(0), word) for word in words]
