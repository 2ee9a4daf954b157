"""Keep agents from approving each other by accident. It is no security boundary."""

from termdeck.commands.context import Context
from termdeck.config.sections.approvals import ApprovalSettings
from termdeck.core.errors import TermdeckError


def calling_agent(context: Context) -> str:
    """The name of the pane that the command was typed in, if an agent or a plan's worker has it."""
    if context.link:
        return context.link.agent
    caller = context.deck.sessions.open.get(context.pane or "")
    return caller.name if caller and (caller.is_agent or caller.record.worker) else ""


def check_is_user(context: Context, why: str) -> None:
    if caller := calling_agent(context):
        raise TermdeckError(f"{caller} is an agent's pane, and {why}")


def check_may_approve(context: Context) -> None:
    allowed = context.deck.settings[ApprovalSettings].from_agents
    if not (allowed and (context.link is None or context.link.may_approve)):
        cure = "they can allow it with `approvals.from_agents` in the config"
        check_is_user(context, f"approving is left to the user; {cure}")
