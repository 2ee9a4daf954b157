"""Find how many tokens a model can take."""

import json
from contextlib import suppress
from http.client import HTTPException
from urllib.request import Request

from termdeck.agents.logs.fields import Json, count, mapping, mappings
from termdeck.ralph.direct_request import open_directly
from termdeck.ralph.providers.endpoint import Endpoint

SMALLEST_WINDOW = 4096
_UNKNOWN_SERVERS_WINDOW = 64_000
_ASKING_SECONDS = 5
_LONGEST_LIST = 8 << 20
_FIELDS = ("max_model_len", "max_input_tokens", "context_length", "context_window")
"""As vLLM, Anthropic, OpenRouter and Groq name it. llama.cpp has `meta.n_ctx`."""


def context_window(endpoint: Endpoint) -> int:
    """The window in tokens. The user's own server is asked first, since it may offer less."""
    if endpoint.context_window:
        return endpoint.context_window
    if endpoint.official:
        return _in_table(endpoint) or _from_server(endpoint) or endpoint.least_window
    return _from_server(endpoint) or _in_table(endpoint) or _UNKNOWN_SERVERS_WINDOW


def _in_table(endpoint: Endpoint) -> int:
    from genai_prices.data_snapshot import get_snapshot

    name = endpoint.model.rpartition("/")[2]
    for provider in (endpoint.provider, None):
        with suppress(LookupError):
            _, model = get_snapshot().find_provider_model(name, None, provider, None)
            return model.context_window or 0
    return 0


def _from_server(endpoint: Endpoint) -> int:
    url, headers = endpoint.base_url.rstrip("/"), {"User-Agent": "termdeck"}
    if endpoint.api == "anthropic":
        url = f"{url.removesuffix('/v1')}/v1"
        headers |= {"anthropic-version": "2023-06-01", "x-api-key": endpoint.key}
    elif endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    request = Request(f"{url}/models", headers=headers)
    try:
        with open_directly(request, _ASKING_SECONDS) as answer:
            models = mappings(mapping(json.loads(answer.read(_LONGEST_LIST))).get("data"))
    except (OSError, ValueError, HTTPException, RecursionError):
        return 0
    # A server with one model answers to any name.
    found = models if len(models) == 1 else [m for m in models if m.get("id") == endpoint.model]
    return _stated(found[0]) if found else 0


def _stated(model: Json) -> int:
    sizes = (*map(model.get, _FIELDS), mapping(model.get("meta")).get("n_ctx"))
    return next(filter(None, map(count, sizes)), 0)
