"""Keep agents from approving each other by accident. It is no security boundary."""

from termdeck.commands.context import Context
from termdeck.config.sections.approvals import ApprovalSettings
from termdeck.core.errors import TermdeckError
from termdeck.plans.runs import Runs


def check_may_approve(context: Context) -> None:
    deck = context.deck
    caller = deck.sessions.open.get(context.pane or "")
    if caller is None or deck.settings[ApprovalSettings].from_agents:
        return
    if caller.is_agent or deck.part(Runs).of_session(caller.id):
        raise TermdeckError(
            f"{caller.name} is an agent's pane, and approving is left to the user; "
            "they can allow it with `approvals.from_agents` in the config"
        )
