"""Arguments that no careful caller would send. None names a path outside the caller's folder."""

from hypothesis import strategies as st

from termdeck.core.text import visible

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=6,
)
TEXTS = (
    *("", " ", "-", "--help", "-1", "0", "1", "9" * 5000, "²", "x" * 300, "x" * 70_000),
    *("a\nb", "\x1b[2J\x1b]0;title\x07", "a\0b", "\udcff", "\ud800", "店 é", "\u202e"),
    *("'\"", "%s {0} %(a)s", "*", "[(", "\\", ".", "a.b", "1-0", "~nobody-at-all", "note/deeper"),
)
_NUMBERS = (0, 1, -1, 2, 1000, 1 << 31, -(1 << 31), 10**12, 1 << 63, 10**400)
_FRACTIONS = (0.5, -0.5, 1e-300, 1e308, float("inf"), float("nan"))
_OF_NO_KIND = ({}, {"a": 1}, [[]], [{"a": None}])
_OF_ANOTHER_KIND = {"text": (1, True), "path": (1.5,), "int": ("1", 1.5, True), "flag": (0, "no")}


def ill_typed(random, param):
    return random.choice(_OF_NO_KIND + _OF_ANOTHER_KIND.get(param.kind, ("1", True)))


def extreme(random, params, known):
    """Each of the right type. What is `known` names something, to get past the first check."""

    def one(param):
        if param.kind == "flag":
            return random.random() < 0.5
        if param.kind in ("int", "float"):
            return random.choice(_NUMBERS + _FRACTIONS * (param.kind == "float"))
        if param.choices:
            return random.choice(param.choices)
        if param.name in known and random.random() < 0.75:
            return known[param.name]
        return random.choice(TEXTS)

    return {
        param.name: [one(param) for _ in range(random.randint(1, 2))] if param.many else one(param)
        for param in params
        if param.required or random.random() < min(0.5, 2 / len(params))
    }


def is_clean(error):
    return [visible(error)] == error.splitlines() and "internal error" not in error
