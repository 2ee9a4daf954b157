"""Find the modules of a folder, so that a feature is its own files and no central list."""

import importlib
import os
from types import ModuleType


def modules_of(package: str) -> list[ModuleType]:
    """Import every module directly in `package`, in the order of their names."""
    folder = importlib.import_module(package).__path__[0]
    names = sorted(name[:-3] for name in os.listdir(folder) if name.endswith(".py"))
    return [importlib.import_module(f"{package}.{name}") for name in names if name[0].isalpha()]


def resolve(target: str) -> object:
    """Import what `package.module:name` refers to."""
    module, _, name = target.partition(":")
    return getattr(importlib.import_module(module), name)
