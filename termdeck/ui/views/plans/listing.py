"""A list of what the server has in memory, which is read again for each frame."""

from collections.abc import Sequence

from termdeck.ui.views.rows import ListRow, RowsView


class PlanListView(RowsView):
    follows = False

    def relist(self, rows: Sequence[ListRow]) -> None:
        """`show` asks for another frame, so call it only when the rows look different."""
        if [row[:3] for row in rows] != [row[:3] for row in self.rows]:
            self.show(rows)
        else:
            self.rows = rows  # Their actions and previews may have changed all the same.
