"""Keep agents from approving each other by accident. It is no security boundary."""

from termdeck.commands.context import Context
from termdeck.config.sections.approvals import ApprovalSettings
from termdeck.core.errors import TermdeckError
from termdeck.deck.session import Session


def calling_agent(context: Context) -> Session | None:
    """The pane that the command was typed in, if that runs an agent, or what one has written."""
    caller = context.deck.sessions.open.get(context.pane or "")
    return caller if caller and (caller.is_agent or caller.record.worker) else None


def check_may_approve(context: Context) -> None:
    caller = calling_agent(context)
    if caller and not context.deck.settings[ApprovalSettings].from_agents:
        raise TermdeckError(
            f"{caller.name} is an agent's pane, and approving is left to the user; "
            "they can allow it with `approvals.from_agents` in the config"
        )
