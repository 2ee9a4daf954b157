"""Split what an aider's pane shows into messages, and find the records that each one may be.

aider logs a message before it prints what follows it. So once something follows a message in the
pane, its record is in the history.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from termdeck.agents.aider.history import HistoryRecord
from termdeck.core.dataclass import dataclass

_MARK = r"(?:(?:architect|ask|context|help|patch|whole|u?diff|editor)[a-z-]* ?)?(?:multi)?>(?: |$)"
# A rule or a blank row, the files in the chat, and the rows of the box.
_BOX = re.compile(rf"(?m)^─*\n(?:(?!{_MARK}|─).+\n)*+(?P<typed>(?:{_MARK}.*\n)++)")
_AFTER_REPLY = re.compile(r"(?m)^(?=Tokens: \d|litellm\.\w+:)")
_SUBMITTED = re.compile(r"(?m)^\S|Waiting for ")
"""Below a draft there is nothing, or an indented list of completions."""
_ANSWER = re.compile(r"\[(Yes|No)\]:(\w?)\w*$")
_QUESTION = re.compile(r"(?s)(?P<above>.*)\(Y\)es/.*?\]:[^\n]*\n(?P<below>.*)")
_DECORATION = re.compile(r"(?m)^(?:► \**(?:THINKING|ANSWER).*|[ ▌]*\d+ )")
_SPINNER = re.compile(r"(?m)^ *[░█]+ *(?:\^C)?(?:Waiting for \S*)?")
_INTERRUPT = re.compile(r"\^C(?: again to exit| KeyboardInterrupt)?")
_UNSHOWN = re.compile(r"(?m)^ *`{3}.*|^[ >]*\d+[.)] |^ *\[.*\]: .*|.*\|.*|\]\(.*?\)|<[^<>]*>")
"""What rendering may take out: a fence's language, a list's number, a link, a cell, a tag."""
_MARKUP = re.compile(r"[\s*_`#>•▌─━│┃┏┓┗┛-]+")
_WORD = re.compile(r"[^\W_]+")
_LEAST_PART = 200
"""This many characters identify a message that is too long for the pane to show it whole."""


@dataclass(frozen=True)
class PaneMessage:
    kind: str
    texts: frozenset[str] = frozenset()
    """The texts of the records that would look like this message."""

    def may_be(self, record: HistoryRecord) -> bool:
        return record.kind == self.kind and record.text in self.texts


class PaneReader:
    def __init__(self, records: Sequence[HistoryRecord]) -> None:
        self._prompts = {one.text: _bare(one.text) for one in records if one.kind == "prompt"}
        self._replies = {one.text: _letters(one.text) for one in records if one.kind == "reply"}
        self._notices: dict[str, set[str]] = {}
        for one in records:
            if one.kind == "notice" and one.text:
                self._notices.setdefault(_bare(one.text), set()).add(one.text)
        self._longest_notice = max(map(len, self._notices), default=0)

    def messages(self, shown: str) -> Iterator[PaneMessage]:
        shown, start = re.sub(r"(?m) +$", "", shown) + "\n", 0
        for box in _BOX.finditer(shown):
            yield from self._output(shown[start : box.start()], is_top=not start, is_over=True)
            typed, start = _bare(re.sub(f"(?m)^{_MARK}", "", box["typed"])), box.end()
            if not _SUBMITTED.search(shown, start):
                return
            if typed and not shown.startswith("\n\n^C ", start):  # That drops a draft.
                yield self._prompt(re.sub(r"^\{(\w*)(.+)\1\}$", r"\2", typed), typed)
        yield from self._output(shown[start:], is_top=not start, is_over=False)

    def _prompt(self, *forms: str) -> PaneMessage:
        """The forms are with and without the braces that make one message of several lines."""
        texts = {text for text, bare in self._prompts.items() if bare in forms}
        if not texts and len(forms[0]) >= _LEAST_PART:
            texts = {text for text, bare in self._prompts.items() if forms[0] in bare}
        return PaneMessage("prompt", frozenset(texts))

    def _output(self, text: str, is_top: bool, is_over: bool) -> Iterator[PaneMessage]:
        """What lies between two boxes. Unless it `is_over`, it may end in half of a reply."""
        *closed, last = parts = _AFTER_REPLY.split(_SPINNER.sub("", text))
        for number, (part, following) in enumerate(pairwise(parts)):
            messages = list(self._ending_in_reply(part.split("\n"), is_top and not number))
            if following.startswith("Tokens") and all(one.kind != "reply" for one in messages):
                messages.append(PaneMessage("reply"))  # It rendered as nothing, or was drawn over.
            yield from messages
        if is_over and _INTERRUPT.search(last):
            yield from self._ending_in_reply(last.split("\n"), is_top and not closed)
        elif is_over:
            yield from (notice for _, notice in self._notices_in(last.split("\n")))
        elif asked := _QUESTION.match(last):
            settled = last[: asked.start("below")] if asked["below"].strip() else asked["above"]
            yield from (notice for _, notice in self._notices_in(settled.split("\n")))
        elif closed:
            yield from [notice for _, notice in self._notices_in(last.split("\n"))][:1]

    def _ending_in_reply(self, rows: list[str], is_top: bool) -> Iterator[PaneMessage]:
        """A row of a reply may read like a notice, so the longest reply that fits is taken."""
        notices = list(self._notices_in(rows))
        ends = [0, *(end for end, _ in notices)]
        for count, end in enumerate(ends):
            body = _INTERRUPT.sub("", _DECORATION.sub("", "\n".join(rows[end:])))
            texts = self._replies_like(body, is_top and not end)
            if texts or count == len(notices):
                yield from (notice for _, notice in notices[:count])
                # An interrupt shows in the midst of a reply, and is logged before it.
                yield from (
                    one for _, one in notices[count:] if any(map(_INTERRUPT.match, one.texts))
                )
                if body.strip():
                    yield PaneMessage("reply", texts)
                return

    def _replies_like(self, body: str, may_be_cut: bool) -> frozenset[str]:
        """Those that have every word of `body`, and no other that rendering would have kept."""
        words, letters = _WORD.findall(body), _letters(body)
        is_part = may_be_cut and len(letters) >= _LEAST_PART
        fitting = {
            text
            for text, known in self._replies.items()
            if body.strip()
            and all(word in known for word in words)
            and (is_part or all(word in letters for word in _shown_words(text)))
        }
        exact = {text for text in fitting if _MARKUP.sub("", text) == _MARKUP.sub("", body)}
        return frozenset(exact or fitting)

    def _notices_in(self, rows: Sequence[str]) -> Iterator[tuple[int, PaneMessage]]:
        """Yield each notice with the number of the row after it. A notice takes up whole rows."""
        bare, start = [_bare(row) for row in rows], 0
        while start < len(bare):
            text, found, end = "", None, start + 1
            for last in range(start, len(bare) if bare[start] else start):
                text += bare[last]
                if texts := self._notices.get(_ANSWER.sub(_as_logged, text)):
                    found, end = PaneMessage("notice", frozenset(texts)), last + 1
                if len(text) > self._longest_notice:
                    break
            if found:
                yield end, found
            elif bare[start].startswith("litellm."):
                yield end, PaneMessage("notice")
            start = end


def _as_logged(answer: re.Match[str]) -> str:
    """The history has an answer's first letter, or the default's."""
    return f"[{answer[1]}]:{(answer[2] or answer[1][0]).lower()}"


def _shown_words(reply: str) -> list[str]:
    return _WORD.findall(re.sub(r"&#?\w+;", " ", _UNSHOWN.sub(" ", reply)))


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))


def _bare(text: str) -> str:
    return "".join(text.split())
