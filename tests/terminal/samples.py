"""Output to feed to terminals, and a way to compare them."""

import json
import random
import re
from pathlib import Path

from termdeck.terminal.rows import make_row
from termdeck.terminal.widths import to_cells

FOLDER = Path(__file__).parents[1] / "data/recordings"
RECORDINGS = sorted(FOLDER.glob("*.cast"))
SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*.|][^\a\x1b]*\a?|\\|\(B)")

WORDS = ["a", "word", " ", "   ", "the quick brown fox", "0123456789" * 3, "é", "─│", "lqk"]
WIDE = ["日", "日本語", "한글", "🚀", "e\u0301", "か\u3099"]
CLUSTERS = [
    "❤\ufe0f",
    "👨\u200d👩\u200d👧",
    "🇩🇪",
    "🇩",
    "👍🏽",
    "\u200d",
    "\ufe0f",
    "\u0301",
    "का",
    "\x85",
]
SGR = [
    *("", "0", "1", "2", "3", "4", "5", "7", "8", "9", "21", "53", "22", "23", "24", "25", "27"),
    *("28", "29", "55", "31", "42", "95", "104", "39", "49", "1;33;44", "4:3", "4:0", "59"),
    *("38;5;200", "48;5;17", "38;2;1;2;3", "48;2;9;8;7;1", "38:2::4:5:6", "48:5:99", "58;5;21"),
]
CONTROLS = ["\r\n", "\r\n", "\r", "\n", "\b", "\t", "\x1bM", "\x1bD", "\x1bE", "\x1bH"]
STATEFUL = [
    *("\x1b7", "\x1b8", "\x1b(0", "\x1b(B", "\x1b)0", "\x0e", "\x0f", "\x1bc", "\x1b[!p", "\x1b#8"),
    *(f"\x1b[{mode}{switch}" for mode in ("4", "20", "?6", "?7", "?25") for switch in "hl"),
    *(f"\x1b[?{mode}{switch}" for mode in (47, 1049, 2026, 2004, 1002) for switch in "hl"),
    *(
        "\x1b[>1u",
        "\x1b[<u",
        "\x1b[>4;2m",
        "\x1b[5 q",
        "\x1b[6n",
        "\x1b[?u",
        "\x1b[22t",
        "\x1b[23t",
    ),
    *("\x1b]2;tïtle\x07", "\x1b]8;;http://a/b\x1b\\", "\x1b]8;;\x07", "\x1bP$qm\x1b\\"),
]
BROKEN = [
    b"\x1b",
    b"\x1b[",
    b"\x1b[3",
    b"\x1b]0;",
    b"\x1b(",
    b"\x18",
    b"\xe6\x97",
    b"\xa5",
    b"\xff",
]


def sgr(rng):
    return f"\x1b[{rng.choice(SGR)}m"


def csi(rng, finals="@ABCDEFGHHHIJKKLMPSTXZ`abder"):
    final = rng.choice(finals)
    if final in "JK":
        return f"\x1b[{rng.choice(['', '0', '1', '2'])}{final}"
    count = rng.choice([0, 1, 2] if final in "Hr" else [0, 1, 1])
    return f"\x1b[{';'.join(str(rng.choice([0, 1, 2, 3, 5, 9, 30])) for _ in range(count))}{final}"


def styled_text(rng, most=6):
    words = rng.choice([WORDS, WORDS + WIDE, WORDS + WIDE + CLUSTERS])
    count = rng.randint(0, most)
    return "".join(sgr(rng) if rng.random() < 0.3 else rng.choice(words) for _ in range(count))


def anything(rng, count):
    """Every feature, broken sequences and broken UTF-8, mixed."""
    makers = [
        lambda: styled_text(rng).encode(),
        lambda: csi(rng).encode(),
        lambda: rng.choice(CONTROLS).encode(),
        lambda: rng.choice(STATEFUL).encode(),
        lambda: rng.choice(BROKEN),
    ]
    return b"".join(maker() for maker in rng.choices(makers, [5, 3, 3, 2, 1], k=count))


NUMBERS = [
    *(0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 14, 18, 20, 22, 23, 25, 38, 47, 48, 58, 255, 256, 996),
    *(1000, 1006, 1047, 1048, 1049, 2026, 2027, 65_536, 2**31, 10**30),
]
STRINGS = [
    *(f"]{number};" for number in (0, 1, 2, 4, 7, 8, 9, 10, 11, 52, 133, 777, 7501)),
    *("]", "P$q", "P+q", "P", "_G", "X", "^"),
]
STRING_PARTS = [
    *(";", ";", ":", "=", "?", "1", "²", "٣", "m", "r", "544e", "c", "YWJj", "file://h/", "%0a"),
    *("%ff", "id=", "notify", "state=blocked", "msg=", "\n", "\r", "\x9b", "\u202e", "日", " "),
]


def wild_sequence(rng):
    """Any sequence that the grammar allows, whether or not it means anything."""
    if rng.random() < 0.25:
        body = "".join(rng.choices(STRING_PARTS, k=rng.randint(0, 6)))
        return "\x1b" + rng.choice(STRINGS) + body + rng.choice(["\a", "\x1b\\"])
    numbers = "".join(
        rng.choice(["", str(rng.choice(NUMBERS))] if rng.random() < 0.2 else [str(number)])
        + rng.choice(";;;:")
        for number in rng.choices(NUMBERS, k=rng.choice([0, 1, 1, 1, 2, 3, 6]))
    )
    prefix = rng.choice(["", "", "", "", "?", "?", ">", "<", "="])
    final = rng.choice([chr(rng.randint(0x40, 0x7E)), rng.choice(["m", "h", "l", " q", "$p"])])
    return f"\x1b[{prefix}{numbers[:-1]}{final}"


def wild(rng, count):
    """`anything`, with sequences that no program would send, any character, and damage."""
    makers = [
        lambda: anything(rng, 2),
        lambda: wild_sequence(rng).encode(),
        lambda: chr(rng.choice([rng.randrange(0x3100), rng.randrange(0x1F000, 0x1FB00)])).encode(),
    ]
    data = bytearray(b"".join(maker() for maker in rng.choices(makers, [3, 3, 2], k=count)))
    for _ in range(count // 20):
        at = rng.randrange(len(data))
        data[at : at + rng.randint(0, 2)] = rng.randbytes(rng.randint(0, 2))
    return bytes(data)


def mixed(rng, count):
    return rng.choice([anything, wild])(rng, count)


def flood(rng, lines):
    extras = [b""] * 20 + BROKEN[-3:] + rng.choice([[], [b"\t", b"\r", b"\b", b"\x1b[K"] * 4])
    pool = [
        rng.choice(extras).join([styled_text(rng, 3).encode() for _ in "ab"]) for _ in range(40)
    ]
    return b"".join(b"%d %s\r\n" % (number, rng.choice(pool)) for number in range(lines))


DRAWING = [
    *("\x1b[K", "\x1b[K", "\x1b[2K", "K"),
    *("\x1b[0m", "\x1b[m", "\x1b]8;;http://a/b\x1b\\", "\x1b]8;id=1;http://c\x07"),
    *("\x1b]8;;\x07", "\x1b[?25l", "\x1b[?25h", "\x1b[?2026h", "\x1b[?2026l", "\x1b(B"),
]
RARE = [
    *CLUSTERS,
    *("\r", "\n", "\r\n", "\t", "\b", "\a", "\x0e", "\x0f", "\x7f", "\x1b]0;title\x1b\\", "x" * 90),
    *("\x1b[1K", "\x1b[0K", "\x1b[3X", "\x1b[99;99H", "\x1b[2C", "\x1b[A", "\x1b[3G"),
]


def runs(rng, columns, lines, count, rarities=(0, 0.0003, 0.003)):
    """What a full-screen agent sends: a move, then styles and text. A few do other things."""
    words = ["a", " ", "ok", *rng.choice([[], ["word", "0123456789"]]), *rng.choice([[], WIDE])]
    words += rng.choice([[], ["│", "é"]])
    rare, rarity = rng.sample(RARE, 2), rng.choice(rarities)

    def part():
        kind = rng.random()
        if kind < rarity:
            return rng.choice(rare)
        return sgr(rng) if kind < 0.2 else rng.choice(DRAWING if kind < 0.4 else words)

    def run(overflows):
        body = "".join(part() for _ in range(rng.randint(0, 5)))
        width = len(to_cells(SEQUENCE.sub("", body)))
        if width > columns and not overflows:
            return ""
        x = rng.randint(1, columns if overflows else columns - width + 1)
        return f"\x1b[{rng.randint(0, lines)};{x}{rng.choice('HHHf')}{body}"

    return "".join(run(rng.random() < rarity) for _ in range(count)).encode()


def pieces(rng, data, longest):
    at = 0
    while at < len(data):
        size = rng.randint(1, longest)
        yield data[at : at + size]
        at += size


def recording(path):
    """The size of an asciicast and each piece of its output."""
    header, *events = map(json.loads, path.read_bytes().splitlines())
    output = [text.encode() for _, kind, text in events if kind == "o"]
    return header["width"], header["height"], output


def seeded(seed):
    rng = random.Random(seed)
    return rng, rng.choice([1, 2, 7, 20, 41, 80]), rng.choice([1, 2, 5, 9])


def all_rows(terminal):
    numbers = range(terminal.first_line, terminal.top_line + terminal.screen.lines)
    return [terminal.line(number) for number in numbers]


def trimmed(rows):
    """Unstyled blanks at the end of a row are the same as none, unless the line goes on."""
    for row in rows:
        end = len(row.cells)
        while end and not row.wrapped and (row.cells[end - 1], row.styles[end - 1]) == (" ", ""):
            end -= 1
        yield make_row(row.cells[:end], row.styles[:end], row.wrapped, row.prompt)


def observed(terminal):
    """All that can be seen of a terminal, now or later."""
    rows = all_rows(terminal)
    snapshot = terminal.snapshot()
    settings = snapshot.settings._replace(first_line=0)
    return settings, *([*trimmed(each)] for each in (rows, terminal.rows(), snapshot.covered_rows))
