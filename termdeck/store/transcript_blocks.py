"""A conversation's texts, compressed together in blocks.

Most entries are too short to compress well alone, and neighbours repeat each other. A block holds
the texts of one conversation only, and is written anew without a text that is removed.
"""

from typing import NamedTuple

from termdeck.store.database import Database
from termdeck.store.transcript_schema import connection, entry_id, position_of

BLOCK_BYTES = 64 * 1024
"""Reading any text unpacks its whole block. A longer text has a block to itself."""
_BLOCKS_HELD = 4


class TextPlace(NamedTuple):
    block: int
    """Counted from 1 in each conversation. An empty text is in block 0, which is never stored."""
    start: int
    size: int


class TextBlocks:
    """For use within one transaction. The last few blocks are held, and changed, in memory."""

    def __init__(self, database: Database, number: int) -> None:
        self._sql, self._number = connection(database), number
        self._held: dict[int, bytearray | None] = {}
        self._changed: set[int] = set()
        self._last = 0

    def read(self, place: TextPlace) -> bytearray | None:
        """None if its block is damaged."""
        if not place.size:
            return bytearray()
        content = self._content(place.block)
        return None if content is None else content[place.start : place.start + place.size]

    def add(self, text: bytes) -> TextPlace:
        """`text` must hold no NUL."""
        if not text:
            return TextPlace(0, 0, 0)
        self._last = self._last or self._last_stored()
        content = self._content(self._last) if self._last else None
        if content is None or (content and len(content) + len(text) > BLOCK_BYTES):
            self._last += 1
            self._hold(self._last, content := bytearray())
        content += text
        self._changed.add(self._last)
        return TextPlace(self._last, len(content) - len(text), len(text))

    def erase(self, place: TextPlace) -> None:
        """The other texts keep their places, since NULs take this one's."""
        if place.size:
            if content := self._content(place.block):
                content[place.start : place.start + place.size] = bytes(place.size)
                if place.start + place.size == len(content):
                    del content[len(content.rstrip(b"\0")) :]
            self._changed.add(place.block)

    def save(self) -> None:
        for block in sorted(self._changed):
            id, content = entry_id(self._number, block), self._held[block]
            if content is not None and not content:
                self._sql.execute("DELETE FROM block WHERE id = ?", (id,))
            else:
                # A damaged block loses its bytes, but keeps its number: entries still name it.
                packed = b"" if content is None else _packed(content)
                self._sql.execute("REPLACE INTO block VALUES (?, ?)", (id, packed))
        self._changed.clear()

    def _last_stored(self) -> int:
        sql = "SELECT max(id) FROM block WHERE id >= ? AND id < ?"
        ids = (entry_id(self._number, 0), entry_id(self._number + 1, 0))
        return position_of(self._sql.execute(sql, ids).fetchone()[0] or 0)

    def _content(self, block: int) -> bytearray | None:
        if block not in self._held:
            sql = "SELECT texts FROM block WHERE id = ?"
            found = self._sql.execute(sql, (entry_id(self._number, block),)).fetchone()
            self._hold(block, _unpacked(found[0]) if found else None)
        return self._held[block]

    def _hold(self, block: int, content: bytearray | None) -> None:
        if len(self._held) >= _BLOCKS_HELD:
            self.save()
            self._held.clear()
        self._held[block] = content


def _packed(content: bytearray) -> bytes:
    from termdeck.core.zstandard import zstd  # A server that only lists transcripts needs none.

    option = zstd.CompressionParameter
    # Fewer and longer matches unpack sooner, which every search hit waits for.
    options: dict[int, int] = {
        option.compression_level: 6,
        option.min_match: 5,
        option.checksum_flag: 1,
    }
    return zstd.compress(content, options=options)


def _unpacked(packed: bytes) -> bytearray | None:
    from termdeck.core.zstandard import zstd

    unpacker = zstd.ZstdDecompressor()
    try:
        content = unpacker.decompress(packed)
    except zstd.ZstdError:
        return None
    return bytearray(content) if unpacker.eof else None
