"""The scrollback: the newest rows as they are, and older ones in blocks.

Blocks are measured only when a line number is asked for, so a flood or a resize that nobody
scrolls through costs nothing here.
"""

from bisect import bisect_right
from collections import deque
from itertools import islice

from termdeck.terminal.blocks import HistoryBlock, PackedRows
from termdeck.terminal.rows import BLANK, Row

_BLOCK_ROWS = 64
# A block ends where a line does, so that it reflows alone. Only a longer line than this is cut.
_LONGEST_LINE_CELLS = 32_768
_BYTES_PER_LINE = 800
"""The blocks are limited in bytes too, so that very long lines cannot take all the memory."""
_LEAST_BYTES = 1 << 20
_OPEN_BLOCKS = 3
"""How many blocks are kept unpacked, for whoever is scrolling through them."""


class ScrollbackHistory:
    def __init__(self, limit: int, columns: int) -> None:
        self.limit = limit
        self.columns = columns
        self.recent: list[Row] = []
        self.blocks: deque[HistoryBlock] = deque()
        # The number of the first block's first row, and the number after each measured block.
        self.base = 0
        self._ends: list[int] = []
        self._weight = 0
        self._bytes = 0
        self._open: dict[HistoryBlock, list[Row]] = {}

    def push(self, row: Row) -> None:
        recent = self.recent
        recent.append(row)
        if len(recent) >= _BLOCK_ROWS and (
            not row.wrapped or len(recent) * self.columns > _LONGEST_LINE_CELLS
        ):
            self.pack()

    def pack(self) -> None:
        if self.recent:
            rows, self.recent = self.recent, []
            self.add(PackedRows.pack(rows, self.columns))

    def add(self, block: HistoryBlock) -> None:
        self.pack()
        self.blocks.append(block)
        self._weight += block.weight
        self._bytes += len(block.data)
        most_bytes = max(_LEAST_BYTES, self.limit * _BYTES_PER_LINE)
        while self.blocks and (
            self._weight - self.blocks[0].weight >= self.limit or self._bytes > most_bytes
        ):
            oldest = self.blocks.popleft()
            self._forget(oldest)
            # If the block was not measured, no line number relies on it, and an estimate will do.
            self.base = self._ends.pop(0) if self._ends else self.base + oldest.weight

    def _forget(self, block: HistoryBlock) -> None:
        self._weight -= block.weight
        self._bytes -= len(block.data)
        self._open.pop(block, None)

    def take_block(self) -> HistoryBlock:
        """Remove the newest block, whose rows are coming back to the screen."""
        block = self.blocks.pop()
        self._forget(block)
        del self._ends[len(self.blocks) :]
        return block

    def clear(self) -> None:
        # The numbers go on from where they were, so that an old one never names a new row.
        self.base += sum(block.weight for block in islice(self.blocks, len(self._ends), None))
        self.base = max([self.base, *self._ends[-1:]]) + len(self.recent)
        self.recent = []
        while self.blocks:
            self.take_block()

    def set_columns(self, columns: int) -> None:
        if columns != self.columns:
            self.columns = columns
            self._ends.clear()
            self._open.clear()

    def _blocks_end(self) -> int:
        ends = self._ends
        if len(ends) < len(self.blocks):
            for block in islice(self.blocks, len(ends), None):
                ends.append((ends[-1] if ends else self.base) + block.height(self.columns))
        return ends[-1] if ends else self.base

    @property
    def end(self) -> int:
        """The number of the row after the last."""
        return self._blocks_end() + len(self.recent)

    @property
    def start(self) -> int:
        return max(self.base, self.end - self.limit)

    def row(self, number: int) -> Row:
        if not self.start <= number < self.end:
            return BLANK
        index = bisect_right(self._ends, number)
        offset = number - (self._ends[index - 1] if index else self.base)
        if index == len(self.blocks):
            return self.recent[offset]
        block = self.blocks[index]
        if block not in self._open:
            if len(self._open) >= _OPEN_BLOCKS:
                del self._open[next(iter(self._open))]
            self._open[block] = block.rows(self.columns)
        return self._open[block][offset]
