"""How full something is, as text: memory, a context, or an account's usage window."""

from termdeck.core.gauges import ContextUse
from termdeck.ui.text.spans import Line

WARNING_PERCENT = 80


def memory_text(size: int) -> str:
    return f"{size / 2**30:.1f}G" if size >= 2**30 else f"{size / 2**20:.0f}M"


def fullness_role(percent: float, usual: str = "muted") -> str:
    return "error" if percent >= 100 else "warning" if percent >= WARNING_PERCENT else usual


def context_use(context: ContextUse, subject: str = "") -> Line:
    """`42%`, or `context 42%`."""
    role = fullness_role(context.percent or 0)
    return [(role, subject + context.text)] if context.tokens else []
