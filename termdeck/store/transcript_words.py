"""Turn entries and typed queries into what the full-text index understands.

The index keeps no text, so an entry is removed by giving its words again. A change to
`indexed_text` therefore needs a migration that rebuilds the shards.
"""

import json
import re
import string
from collections.abc import Iterator
from itertools import pairwise, product

from termdeck.core.conversation import Entry
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import UsageError
from termdeck.store.transcript_schema import storable

LONGEST_QUERY = 500

# Scripts written without spaces, and emoji, are indexed one character at a time.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uff9f"
    "\U0001f000-\U0003ffff"
)
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_PLAIN_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
# SQLite and Python disagree on rare characters, so only sure separators may come before it.
_LAST_WORD = re.compile(rf"[^\s\x00-/:-@\[-`{{-\x7f{_UNSPACED}]+\Z")
# The rest of a word from each inner capital: `Error` in `ValueError` and in `HTTPError`.
# It is sought in a copy that has only each character's kind, since `re` finds one letter much
# sooner than any of several.
_KINDS = bytes.maketrans(
    (string.ascii_uppercase + string.ascii_lowercase + string.digits).encode(),
    b"A" * 26 + b"a" * 26 + b"0" * 10,
)
_HUMP = re.compile(rb"A(?:(?<=[a0]A)|(?<=AA)(?=a))(?=([Aa0]{1,30})(?![Aa0]))")
_ONLY_PUNCTUATION = bytes(n if chr(n) in string.punctuation else ord(" ") for n in range(256))
_OTHER_SIGN = re.compile(r"[^\w\s\x00-\x7f]")
# The tokenizer takes private-use characters for letters, and no script has them.
_PRIVATE = 0xF0000
_SIGN_WORDS = {
    chr(code): f"{chr(_PRIVATE)}{code:x}"
    for code in range(128)
    if not (chr(code).isalnum() or chr(code).isspace())
}
_PAIR_WORDS = {
    (first, second): chr(_PRIVATE + (first << 7) + second)
    for first, second in product(string.punctuation.encode(), repeat=2)
}
_TERM = re.compile(r'"(?P<phrase>[^"]+)(?:"(?!\S)|$)|(?P<word>\S+)')


def entry_text(entry: Entry) -> str:
    """All that a search can find in `entry`."""
    call = entry.tool
    if call is None:
        return entry.text
    try:
        arguments = list(_leaves(json.loads(call.input)))
    except (ValueError, RecursionError):
        arguments = [call.input]
    parts = dict.fromkeys([call.name, call.subject, call.result, call.diff, *arguments])
    return storable("\n".join(filter(None, parts)))


def indexed_text(entry: Entry) -> str:
    """Its text, then further words to find it by. No phrase runs from one of those into another."""
    text = entry_text(entry)
    further = f" {chr(_PRIVATE)} ".join(["", *sorted(_humps(text)), " ".join(_sign_words(text))])
    return _segmented(text) + further


def _humps(text: str) -> set[str]:
    kinds = text.encode("ascii", "replace").translate(_KINDS)
    return {
        text[found.start() : end]
        for found in _HUMP.finditer(kinds)
        if not text[(end := found.end(1)) : end + 1].isalnum()
    }


def _sign_words(text: str) -> list[str]:
    """A word for each sign, and each two that stand together, so `=>` is not sought everywhere."""
    words = [word for sign, word in _SIGN_WORDS.items() if sign in text]
    if not text.isascii():
        signs = {sign.lower()[0] for sign in set(_OTHER_SIGN.findall(text))}
        words += (f"{chr(_PRIVATE)}{ord(sign):x}" for sign in signs)
    runs = set(text.encode().translate(_ONLY_PUNCTUATION).split())
    words += filter(None, map(_PAIR_WORDS.get, set(pairwise(b" ".join(runs)))))
    return sorted(words)


@dataclass(frozen=True)
class Query:
    """Every term must be in one entry, in any case. No character is an operator.

    A term is a word or a quoted phrase. It is found from the start of a word, or from a capital
    inside one, and the last one may be unfinished.
    """

    terms: tuple[str, ...]
    match: str
    """For the index, which sees letters, digits and which signs occur. Empty for one letter."""
    finished_match: str
    """A quicker `match` that leaves out the unfinished word, when there are others."""
    literals: tuple[str, ...]
    """What the index cannot vouch for, and must be found in the text itself."""

    @classmethod
    def parse(cls, typed: str) -> "Query":
        if len(typed) > LONGEST_QUERY:
            raise UsageError(f"a search takes up to {LONGEST_QUERY} characters; use fewer words")
        typed = storable(typed)
        terms = [(found["phrase"] or found["word"]).strip() for found in _TERM.finditer(typed)]
        terms = [term for term in terms if term]
        words = [word for term in terms for word in term.split()]
        literals = [word for word in words if not _PLAIN_WORD.fullmatch(word)]
        unfinished = _LAST_WORD.search(typed)
        if unfinished is None or not any(map(str.isalnum, unfinished[0])):
            return cls(tuple(terms), _match(terms), "", tuple(literals))
        finished = _match([*terms[:-1], terms[-1].removesuffix(unfinished[0])])
        if len(unfinished[0]) == 1 and unfinished[0].isascii():
            # Nearly every text has it, and too many words start with it to ask the index.
            return cls(tuple(terms), finished, "", (*literals, words[-1]))
        return cls(tuple(terms), _match(terms) + "*", finished, tuple(literals))

    @property
    def pattern(self) -> re.Pattern[str]:
        """Finds the terms in a text, to show them."""
        terms = sorted(self.terms, key=len, reverse=True)
        choices = (r"[\W_]+".join(map(re.escape, term.split())) for term in terms)
        return re.compile("|".join(choices) or "(?!)", re.IGNORECASE)


def _match(terms: list[str]) -> str:
    spelled = [term for term in terms if any(map(str.isalnum, term))]
    signs = _sign_words(" ".join(term for term in terms if term not in spelled))
    # The signs come first, since the last term may be made a prefix.
    return " ".join('"' + _segmented(term).replace('"', " ") + '"' for term in signs + spelled)


def _segmented(text: str) -> str:
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", text)


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield str(value)
