"""Price tokens from the table that comes with genai-prices. Nothing is fetched."""

import asyncio
from contextlib import suppress
from functools import partial

from termdeck.core.child_process import run_in_child
from termdeck.core.conversation import Usage
from termdeck.core.errors import TermdeckError
from termdeck.core.spending import Spending

Rates = tuple[float, ...]
"""Dollars for one token of input, of output, read from the cache, and written to it."""

_SAMPLE = 1000
"""Prices rise for one very long request, and the sum of many must not be taken for one."""

_known: dict[str, Rates] = {}


async def priced(usage: Usage, model: str) -> Spending:
    """The agent's own figure for the cost, or else an estimate, or else none."""
    if usage.cost_usd or not usage.tokens:
        return Spending(tokens=usage.tokens, cost_usd=usage.cost_usd or 0)
    if model and model not in _known:
        # The table is large, so it is loaded in a process that then ends.
        with suppress(TermdeckError, OSError):
            _known[model] = await asyncio.shield(run_in_child(partial(rates_of, model)))
    if not any(rates := _known.get(model, ())):
        return Spending(tokens=usage.tokens, unpriced_tokens=usage.tokens)
    counts = (usage.input, usage.output, usage.cache_read, usage.cache_write)
    cost = sum(count * rate for count, rate in zip(counts, rates, strict=True))
    return Spending(tokens=usage.tokens, cost_usd=cost, estimated_tokens=usage.tokens)


def rates_of(model: str) -> Rates:
    """Empty for a model that the table lacks. A name may be `provider/model`."""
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
            prices = (genai_prices.calc_price(one, name, provider_id=by) for one in samples)
            return tuple(float(price.total_price) / _SAMPLE for price in prices)
    return ()
