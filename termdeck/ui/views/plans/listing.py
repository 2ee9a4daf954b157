"""A list of what the server has in memory, which is read again for each frame."""

from collections.abc import Sequence

from termdeck.ui.views.rows import ListRow, RowsView


class PlanListView(RowsView):
    follows = False

    def relist(self, rows: Sequence[ListRow]) -> None:
        """Showing asks for another frame, so it is done only when something looks different."""
        if [row[:3] for row in rows] != [row[:3] for row in self.rows]:
            self.show(rows)
