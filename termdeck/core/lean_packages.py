"""Import only what is used of a library that would import much more."""

import importlib
import importlib.util
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from importlib.abc import InspectLoader

_FROM_IMPORT = r"(?m)^from ([\w.]+) import (?:\(([^)]*)\)|(.*))"


def make_lean(name: str, homes: Mapping[str, str] | None = None) -> None:
    """Put the package in place without running its `__init__.py`, which only gathers names.

    Each name is then imported, at its first use, from the module that `homes` gives, or else from
    where that file would take it. A name that is not found there makes the file run after all.
    """
    if name in sys.modules or not (spec := importlib.util.find_spec(name)):
        return
    package = importlib.util.module_from_spec(spec)
    vars(package)["__getattr__"] = partial(_find, package, homes or _homes_in(package))
    sys.modules[name] = package


def _homes_in(package: ModuleType) -> dict[str, str]:
    source = cast("InspectLoader", package.__loader__).get_source(package.__name__)
    return {
        word.strip(): home
        for home, several, few in re.findall(_FROM_IMPORT, source or "")
        for word in (several or few).split(",")
        if home not in (".", package.__name__)
    }


def _find(package: ModuleType, homes: Mapping[str, str], word: str) -> object:
    with suppress(ImportError, AttributeError):
        module = importlib.import_module(homes.get(word, f".{word}"), package.__name__)
        found = vars(package)[word] = getattr(module, word) if word in homes else module
        return found
    vars(package).pop("__getattr__", None)
    cast("InspectLoader", package.__loader__).exec_module(package)
    return getattr(package, word)
