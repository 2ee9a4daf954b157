"""Search the web, with Brave or else SerpAPI."""

import html
import http.client
import re
from collections.abc import Mapping
from dataclasses import field
from urllib import error, parse, request

from termdeck.agents.logs.fields import Json, mapping, mappings, parse_object, string
from termdeck.config.sections.ralph import WebSearchSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line
from termdeck.ralph.direct_request import open_directly
from termdeck.ralph.outcomes import ToolFailure

_RESULTS = 8
_SECONDS = 20
_LARGEST_ANSWER = 4 << 20


@dataclass(frozen=True)
class WebSearch:
    is_brave: bool
    url: str
    key: str = field(repr=False)

    @classmethod
    def of(cls, settings: WebSearchSettings, env: Mapping[str, str]) -> "WebSearch | None":
        if key := env.get(settings.brave_api_key_env, "").strip():
            return cls(True, settings.brave_url, key)
        key = env.get(settings.serp_api_key_env, "").strip()
        return cls(False, settings.serp_url, key) if key else None

    def __call__(self, query: str) -> str:
        words = " ".join(query.split()[:50])[:400]
        if self.is_brave:
            parameters = {"q": words, "count": str(_RESULTS), "text_decorations": "false"}
            answer = self._get(parameters, {"X-Subscription-Token": self.key})
            results = mappings(mapping(answer.get("web")).get("results"))
        else:
            answer = self._get({"engine": "google", "q": words, "api_key": self.key}, {})
            results = mappings(answer.get("organic_results"))
        return "\n\n".join(map(_described, results[:_RESULTS])) or "Nothing was found."

    def _get(self, parameters: Mapping[str, str], headers: Mapping[str, str]) -> Json:
        try:
            asked = request.Request(
                f"{self.url}?{parse.urlencode(parameters)}",
                headers={"Accept": "application/json", **headers},
            )
            with open_directly(asked, _SECONDS) as response:
                if answer := parse_object(response.read(_LARGEST_ANSWER)):
                    return answer
            reason = "its answer is not JSON"
        except error.HTTPError as refusal:
            refusal.close()
            reason = "it refused the key" if refusal.code in (401, 403) else f"HTTP {refusal.code}"
        except (OSError, ValueError, http.client.HTTPException) as failure:
            reason = one_line(str(failure).replace(self.key, "[key]"))
        raise ToolFailure(f"The search service failed: {reason}.")


def _described(result: Json) -> str:
    snippet = string(result.get("description") or result.get("snippet"))
    plain = html.unescape(re.sub(r"</?(strong|b)>", "", snippet))
    parts = (string(result.get("title")), string(result.get("url") or result.get("link")), plain)
    return "\n".join(one_line(part, 600) for part in parts)
