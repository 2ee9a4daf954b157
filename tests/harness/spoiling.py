"""Ways to damage well-formed input, for the fuzzers."""

ODD_VALUES = [
    *(None, True, False, -1, 0, 1, 7, 0.5, 1e308, float("nan"), 10**15, 10**30),
    *("", " ", "a", "\0", "\ud800\x1b[2J", "漢\n\u202e", "{0}", "../..", "x" * 5000),
    *([], [1], [{}], ["a", "a"], {}, {"type": []}),
]


def with_odd_values(value, chance, share=0.08):
    """The same JSON, with about that share of its values of another kind."""
    if chance.random() < share:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: with_odd_values(inner, chance, share) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_odd_values(inner, chance, share) for inner in value]
    return value


def with_typos(text, pieces, chance):
    """The text after a few slips of an editor: a line lost, doubled or moved, or a piece put in."""
    lines = text.split("\n")
    for _ in range(chance.randint(1, 3)):
        line = lines[at := chance.randrange(len(lines))]
        start = chance.randint(0, len(line))
        end = chance.choice([start, start + 1, len(line)])
        edited = line[:start] + chance.choice(pieces) + line[end:]
        slips = [[""], [line, line], [chance.choice(lines), line], [edited], [edited], [edited]]
        lines[at : at + 1] = chance.choice(slips)
    return "\n".join(lines)
