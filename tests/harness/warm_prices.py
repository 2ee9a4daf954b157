"""Imported by the warm parent, so that no server has to load the table for the tests' models."""

import asyncio

from termdeck.turns.prices import prices_of

asyncio.run(prices_of(["fake", "mock-model", "claude-opus-5-6", "gpt-6.2-sol", "gemini-2.5-pro"]))
