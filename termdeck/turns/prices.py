"""Price tokens from the table that comes with genai-prices. Nothing is fetched."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from termdeck.core.child_process import run_in_child
from termdeck.core.conversation import Usage
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.spending import Spending

_SAMPLE = 1000
"""Prices rise for one very long request, and the sum of many must not be taken for one."""


@dataclass(frozen=True)
class Price:
    """What the table says of a model."""

    rates: tuple[float, ...] = ()
    """Dollars for one token of input, of output, read from the cache, and written to it."""
    context_size: int = 0


_known = {"": Price()}
_looking_up = asyncio.Lock()


async def priced(usage: Usage, model: str) -> Spending:
    needs_price = usage.tokens and not usage.cost_usd
    return spending_at(usage, (await prices_of([model]))[model] if needs_price else Price())


def spending_at(usage: Usage, price: Price) -> Spending:
    """The agent's own figure for the cost, or else an estimate, or else none."""
    if usage.cost_usd or not usage.tokens:
        return Spending(tokens=usage.tokens, cost_usd=usage.cost_usd or 0)
    if not any(price.rates):
        return Spending(tokens=usage.tokens, unpriced_tokens=usage.tokens)
    counts = (usage.input, usage.output, usage.cache_read, usage.cache_write)
    cost = sum(count * rate for count, rate in zip(counts, price.rates, strict=True))
    return Spending(tokens=usage.tokens, cost_usd=cost, estimated_tokens=usage.tokens)


async def prices_of(models: Iterable[str]) -> dict[str, Price]:
    wanted = set(models)
    if wanted - _known.keys():
        # The table is large, so it is loaded in a process that then ends, and in one at a time.
        async with _looking_up:
            with suppress(TermdeckError, OSError):
                if new := wanted - _known.keys():
                    _known.update(await asyncio.shield(run_in_child(partial(_look_up, new))))
    return {model: _known.get(model, Price()) for model in wanted}


def _look_up(models: Iterable[str]) -> dict[str, Price]:
    return {model: _price_of(model) for model in models}


def _price_of(model: str) -> Price:
    """A name may be `provider/model`."""
    import genai_prices

    samples = (
        genai_prices.Usage(input_tokens=_SAMPLE),
        genai_prices.Usage(output_tokens=_SAMPLE),
        genai_prices.Usage(input_tokens=_SAMPLE, cache_read_tokens=_SAMPLE),
        genai_prices.Usage(input_tokens=_SAMPLE, cache_write_tokens=_SAMPLE),
    )
    provider, _, rest = model.partition("/")
    for name, by in ((rest, provider), (model.rpartition("/")[2], None)):
        with suppress(LookupError, ValueError):
            found = [genai_prices.calc_price(one, name, provider_id=by) for one in samples]
            rates = tuple(float(one.total_price) / _SAMPLE for one in found)
            return Price(rates, found[0].model.context_window or 0)
    return Price()
