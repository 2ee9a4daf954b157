"""The keys of a review, and how many comments wait to be sent."""

from termdeck.core.text import plural
from termdeck.prompts.reviews import Reviews
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature, StatusFigure
from termdeck.ui.session_actions import focused


def _comments(client: Client) -> None:
    from termdeck.ui.views.review.comments import CommentsView

    client.open(CommentsView(client))


def _review(client: Client) -> None:
    from termdeck.ui.views.git.review import review_session

    client.spawn_opening(review_session(client, focused(client)))


def _unsent(client: Client) -> list[StatusFigure]:
    unsent = sum(not one.prompt for one in client.deck.part(Reviews).comments.values())
    return [StatusFigure([("muted", f"{plural(unsent, 'comment')} to send")])] if unsent else []


FEATURE = Feature(
    {"review-comments": _comments, "review-changes": _review}, segments={"comments": _unsent}
)
