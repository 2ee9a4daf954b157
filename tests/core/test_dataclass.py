"""Our `dataclass` behaves as the standard one."""

import copy
import dataclasses
import itertools
import pickle
from dataclasses import field
from typing import ClassVar

import pytest

from termdeck.core.dataclass import dataclass

NAMES = ("frozen", "eq", "kw_only", "slots")
OPTIONS = [
    dict(zip(NAMES, one, strict=True))
    for one in itertools.product([False, True], repeat=len(NAMES))
]
CALLS = [
    ((), {}),
    ((1,), {}),
    ((1, "b", (3,)), {}),
    ((1, "b", (3,), 4, 5, 6), {}),
    ((), {"first": 1}),
    ((), {"first": 1, "secret": "s", "late": 2}),
    ((), {"first": float("inf"), "made": [1], "more": 3}),
    ((), {"first": 1, "derived": 2}),
]


def classes(decorate):
    @decorate
    class Empty:
        pass

    @decorate
    class One:
        first: int

    @decorate
    class Many:
        shared: ClassVar[int] = 7
        first: int
        secret: str = field(default="", repr=False, compare=False)
        made: tuple = field(default_factory=tuple)
        late: int = field(default=0, kw_only=True)
        derived: int = field(init=False)
        fixed: int = field(default=5, init=False)
        fresh: tuple = field(default_factory=tuple, init=False)

        def __post_init__(self):
            object.__setattr__(self, "derived", self.first * 2)

    @decorate
    class Child(Many):
        more: int = 9

    @decorate
    class Own:
        first: int

        def __repr__(self):
            return "own"

        def __eq__(self, other):
            return True

    return Empty, One, Many, Child, Own


def outcome(work, *arguments, **keywords):
    try:
        return work(*arguments, **keywords)
    except (TypeError, ValueError, AttributeError) as error:
        return type(error)


def behaviour(kind, arguments, keywords):
    one, same = kind(*arguments, **keywords), kind(*arguments, **keywords)
    return (
        repr(one),
        dataclasses.asdict(one),
        getattr(kind, "__match_args__", None),
        (one == same, one != same, one == 1),
        outcome(lambda: hash(one) == hash(same)),
        outcome(lambda: dataclasses.replace(one, first=8) == one),
        outcome(lambda: dataclasses.replace(one, secret="other") == one),
        dataclasses.asdict(copy.deepcopy(one)),
        dataclasses.fields(one) and outcome(setattr, one, "first", 3),
        dataclasses.fields(one) and outcome(delattr, one, "first"),
    )


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_it_behaves_as_the_standard_one(options):
    pairs = zip(
        classes(dataclass(**options)), classes(dataclasses.dataclass(**options)), strict=True
    )
    for (ours, standard), call in itertools.product(pairs, CALLS):
        assert outcome(behaviour, ours, *call) == outcome(behaviour, standard, *call)


@dataclass(frozen=True, slots=True)
class Slotted:
    number: int


def test_a_frozen_one_with_slots_can_be_pickled():
    assert pickle.loads(pickle.dumps(Slotted(1))) == Slotted(1)


def test_a_subclass_may_be_made_before_its_base_is():
    @dataclass
    class Base:
        number: int

    class Plain(Base):
        def __init__(self):
            super().__init__(3)

    assert (Plain().number, Base(4).number) == (3, 4)
