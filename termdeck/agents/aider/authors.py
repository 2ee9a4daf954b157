"""Tell which records of a shared history one aider wrote, by what its pane shows.

A record is its own if the pane shows it whole, as that kind of message, and in the same order. It
is another's if the pane has no place for it. Otherwise it is doubtful. Time plays no part: whatever
follows the last of its own is left for the next reading.
"""

import re
from collections.abc import Sequence
from dataclasses import field, replace

from termdeck.agents.aider.history import HistoryRecord
from termdeck.agents.aider.pane import PaneMessage, PaneReader
from termdeck.core.dataclass import dataclass

_BANNER = re.compile(r"(?m)^Aider v\d")
_MOST_EARLIER = 300
"""More records than a pane's recent text has room for."""


@dataclass
class HistoryPart:
    own: list[HistoryRecord] = field(default_factory=list)
    doubtful: list[HistoryRecord] = field(default_factory=list)
    settled: int = 0
    """The offset up to which no record has to be looked at again."""


def own_part(
    news: Sequence[HistoryRecord], earlier: Sequence[HistoryRecord], shown: str, asks: bool
) -> HistoryPart:
    """`earlier` are known to be its own. Unless it `asks`, it logs answers that it never shows."""
    earlier = [one for one in earlier if one.kind != "note"][-_MOST_EARLIER:]
    is_first_turn = all(one.kind != "prompt" for one in earlier)
    banners = list(_BANNER.finditer(shown)) if is_first_turn else []
    if banners:  # Above it is what an earlier aider has left in the same shell.
        shown = shown[banners[-1].start() :]
    records = [*earlier, *(reading for one in news for reading in _readings(one))]
    messages = list(PaneReader(records).messages(shown))
    kinds = [one.kind for one in messages]
    if banners and "reply" in kinds and "prompt" not in kinds[: kinds.index("reply")]:
        messages.insert(kinds.index("reply"), PaneMessage("prompt"))  # It was an argument.

    found, has_start = HistoryPart(), bool(banners)
    doubtful: set[HistoryRecord] = set()
    next_record, next_message = len(earlier), 0
    for place, number in _paired(records, messages):
        record, rest = records[number], records[next_record:]
        if number >= len(earlier):
            if len({one.text for one in rest if messages[place].may_be(one)}) > 1:
                continue
            skipped, unexplained = records[next_record:number], messages[next_message:place]
            doubtful.update(one for one in skipped if not has_start or _is_unasked(one, asks))
            # Another's twin of `record` may have been taken, so the search goes on past it.
            for suspect in _suspects(unexplained, rest):  # It may be only a part of a record.
                doubtful.update(one for one in news if one.start <= suspect.start < one.end)
            rivals = (one for one in rest if any(gap.may_be(one) for gap in unexplained))
            found.settled = max(found.settled, record.end, *(one.end for one in rivals))
            found.own.append(record)
            next_record = number + 1
        next_message, has_start = place + 1, True
    doubtful.update(one for one in records[next_record:] if one.end <= found.settled)
    doubtful.difference_update(found.own)
    found.doubtful = [one for one in news if one in doubtful]
    return found


def _readings(record: HistoryRecord) -> list[HistoryRecord]:
    """Two replies in a row read as one, so either side of two blank lines may be a reply."""
    source = record.source if record.kind == "reply" else ""
    firsts, seconds = [], []
    for gap in re.finditer(r"(?<=\S)\n\n(?=\n\S)", source):
        first, second = source[: gap.end()], source[gap.end() :]
        middle = record.start + len(first.encode())
        firsts.append(replace(record, end=middle, source=first))
        seconds.append(replace(record, start=middle, source=second))
    return [*firsts, record, *seconds]


def _is_unasked(record: HistoryRecord, asks: bool) -> bool:
    return not asks and record.kind == "notice" and "(Y)es/(N)o" in record.text


def _suspects(
    unexplained: Sequence[PaneMessage], records: Sequence[HistoryRecord]
) -> list[HistoryRecord]:
    """The records that these messages may be. One that looks like none may be any of its kind."""
    suspects = []
    for message in unexplained:
        of_kind = [one for one in records if one.kind == message.kind]
        suspects += list(filter(message.may_be, of_kind)) or of_kind
    return suspects


def _paired(
    records: Sequence[HistoryRecord], messages: Sequence[PaneMessage]
) -> list[tuple[int, int]]:
    """Pair as many messages as possible with records, in order. Of equal records the first wins."""
    shown = {(message.kind, text) for message in messages for text in message.texts}
    numbers = [number for number, one in enumerate(records) if (one.kind, one.text) in shown]
    most = [[0] * (len(messages) + 1)]
    for number in numbers:
        above, row = most[-1], [0]
        for place, message in enumerate(messages):
            paired = above[place] + message.may_be(records[number])
            row.append(max(row[-1], above[place + 1], paired))
        most.append(row)
    pairs, count, place = [], len(numbers), len(messages)
    while most[count][place]:
        if most[count][place] == most[count - 1][place]:
            count -= 1
        elif most[count][place] == most[count][place - 1]:
            place -= 1
        else:
            count, place = count - 1, place - 1
            pairs.append((place, numbers[count]))
    return pairs[::-1]
