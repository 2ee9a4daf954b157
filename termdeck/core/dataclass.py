"""The standard `dataclass`, without its cost at import.

The standard one compiles six methods for each frozen class, which was a third of the server's
start. Here it only collects the fields, so `fields`, `replace` and `asdict` work as ever. The
constructor is compiled when it is first called, and the other methods need no compiling.
"""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import MISSING, FrozenInstanceError, fields
from operator import attrgetter
from reprlib import recursive_repr
from typing import TYPE_CHECKING, Any


def _decorate(
    cls: Any, frozen: bool = False, eq: bool = True, kw_only: bool = False, slots: bool = False
) -> Any:
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or one is made from its signature, slowly.
    own = {name for name, value in vars(cls).items() if value is not None}
    cls = dataclasses.dataclass(cls, init=False, repr=False, eq=False, kw_only=kw_only, slots=slots)

    def first_init(self: object, /, *arguments: object, **keywords: object) -> None:
        cls.__init__ = _constructor(cls, frozen)
        cls.__init__(self, *arguments, **keywords)

    methods: dict[str, object] = {"__init__": first_init, "__repr__": _represent}
    if eq:
        values = _getter([one.name for one in fields(cls) if one.compare])

        def equals(self: object, other: object) -> Any:
            if other.__class__ is self.__class__:
                return values(self) == values(other)
            return NotImplemented

        methods["__eq__"] = equals
        methods["__hash__"] = (lambda self: hash(values(self))) if frozen else None
    if frozen:
        methods |= {"__setattr__": _refuse, "__delattr__": _refuse}
    if frozen and slots:
        methods["__setstate__"] = _set_slots
    for name in methods.keys() - own:
        setattr(cls, name, methods[name])
    return cls


def _constructor(cls: Any, frozen: bool) -> Any:
    scope: dict[str, Any] = {"_MISSING": MISSING, "_set": object.__setattr__}
    positional: list[str] = ["_self"]
    keywords: list[str] = []
    body = []
    for one in fields(cls):
        name = parameter = value = one.name
        if one.default_factory is not MISSING:
            scope[f"_make_{name}"], parameter = one.default_factory, f"{name}=_MISSING"
            value = f"_make_{name}()" + (f" if {name} is _MISSING else {name}" if one.init else "")
        elif one.default is not MISSING:
            scope[f"_default_{name}"], parameter = one.default, f"{name}=_default_{name}"
            value = name if one.init else f"_default_{name}"
        elif not one.init:
            continue
        if one.init:
            (keywords if one.kw_only else positional).append(parameter)
        body.append(f"_set(_self, {name!r}, {value})" if frozen else f"_self.{name} = {value}")
    body.append("_self.__post_init__()" if hasattr(cls, "__post_init__") else "pass")
    parameters = [*positional, "*", *keywords] if keywords else positional
    exec(f"def __init__({', '.join(parameters)}): {'; '.join(body)}", scope)
    scope["__init__"].__qualname__ = f"{cls.__qualname__}.__init__"
    return scope["__init__"]


def _getter(names: Sequence[str]) -> Callable[[object], object]:
    """What gives these fields as a tuple. For fewer than two, `attrgetter` gives none."""
    if len(names) > 1:
        return attrgetter(*names)
    return lambda self: (getattr(self, names[0]),) if names else ()


@recursive_repr()
def _represent(self: Any) -> str:
    shown = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
    return f"{self.__class__.__qualname__}({', '.join(shown)})"


def _refuse(self: object, name: str, *_value: object) -> None:
    raise FrozenInstanceError(f"cannot change the field {name!r}")


def _set_slots(self: object, state: tuple[None, dict[str, object]]) -> None:
    """`copy` and `pickle` would otherwise assign to the fields."""
    for name, value in state[1].items():
        object.__setattr__(self, name, value)


if TYPE_CHECKING:
    from dataclasses import dataclass as dataclass
else:

    def dataclass(cls=None, /, **options):
        return _decorate(cls, **options) if cls else lambda cls: _decorate(cls, **options)
