"""One real agent in one session, as the cases drive it."""

from dataclasses import dataclass

import pytest

from tests.harness.agents import await_request, signals_of
from tests.harness.product import Product
from tests.harness.waiting import until
from tests.prompts.conversing import ask, prompts_of


@dataclass
class Sitting:
    termdeck: Product
    agent: str
    session: str
    environment: pytest.MonkeyPatch | None = None

    def call(self, command, **arguments):
        return self.termdeck.call(command, session=self.session, **arguments)

    def field(self, name):
        return self.termdeck.session(self.session)[name]

    def until(self, condition):
        return until(condition, lambda: f"{self.call('explain')}\n{self.screen()}")

    def screen(self):
        return self.termdeck.screen(self.session)

    def await_state(self, *states):
        self.termdeck.await_state(self.session, *states)

    def reply_to(self, text):
        return ask(self.termdeck, self.session, text)

    def request_for(self, text):
        """Prompt it when it is ready, and return the request that comes of that."""
        self.await_state("idle")
        self.call("prompt", text=text)
        return await_request(self.termdeck, self.session)

    def erase(self, draft):
        def is_empty():
            if (box := self.call("explain")["input_box"]) == "a draft":
                self.call("send", key=["backspace"] * len(draft))
            return box == "empty"

        self.until(is_empty)

    def pending(self):
        return signals_of(self.termdeck, self.session, pending=True)

    def finish(self, text, path):
        """Prompt it, approve all that it asks, and wait until it has made `path` and rests."""

        def is_done():
            for request in self.pending():
                self.termdeck.call("approve", request=request["id"])
            return path.exists() and self.field("state") == "idle"

        self.call("prompt", text=text)
        self.until(is_done)

    def prompts(self):
        return prompts_of(self.termdeck, self.session)

    def await_prompts(self, *last):
        until(lambda: tuple(self.prompts()[-len(last) :]) == last, self.prompts)

    def conversation(self):
        return self.until(lambda: self.field("conversation"))
