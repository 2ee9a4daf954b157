"""Imported last by the warm parent. It does once what each server would do again at first use."""

import asyncio
import dataclasses
import gc
import sys
from contextlib import suppress

from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import built_in_tables
from termdeck.core.secrets import masked
from termdeck.turns.prices import prices_of


def _compile_constructors():
    for name, module in sys.modules.copy().items():
        if name.startswith("termdeck."):
            for value in vars(module).values():
                if isinstance(value, type) and dataclasses.is_dataclass(value):
                    with suppress(TypeError):
                        value.__init__(None, no_such_field=None)


asyncio.run(prices_of(["fake", "mock-model", "claude-opus-5-6", "gpt-6.2-sol", "gemini-2.5-pro"]))
dict(Profiles(built_in_tables()))
masked("Compiles the patterns of secrets.")
_compile_constructors()
gc.freeze()
