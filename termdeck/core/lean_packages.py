"""Import only what is used of a library whose `__init__.py` imports all of it."""

import importlib
import importlib.util
import re
import sys
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from importlib.abc import InspectLoader

_FROM_IMPORT = r"(?m)^from ([\w.]+) import (?:\(([^)]*)\)|(.*))"


def make_lean(name: str) -> None:
    """Put the package in place without running its `__init__.py`, which only gathers names.

    Each name is then imported, at its first use, from where that file would take it. A name
    that is not found there makes the file run after all.
    """
    if name in sys.modules or not (spec := importlib.util.find_spec(name)):
        return
    homes = {
        word.strip(): home
        for home, several, few in re.findall(
            _FROM_IMPORT, cast("InspectLoader", spec.loader).get_source(name) or ""
        )
        for word in (several or few).split(",")
        if home not in (".", name)
    }
    package = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(package)["__getattr__"] = partial(_find, package, homes)


def _find(package: ModuleType, homes: dict[str, str], word: str) -> object:
    name = package.__name__
    if word in homes:
        setattr(package, word, getattr(importlib.import_module(homes[word], name), word))
    elif importlib.util.find_spec(f"{name}.{word}"):
        setattr(package, word, importlib.import_module(f"{name}.{word}"))
    else:
        del vars(package)["__getattr__"]
        cast("InspectLoader", package.__loader__).exec_module(package)
    return getattr(package, word)
