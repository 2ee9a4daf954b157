import asyncio

from termdeck.ui.views.plans.listing import PlanListView
from termdeck.ui.views.rows import ListRow
from tests.ui.stand_in import stand_in_client


def test_a_row_that_looks_the_same_gets_its_new_actions_and_preview():
    def row(action, spent):
        return ListRow("run", [("text", "Release")], (), lambda: {action: print}, lambda: spent)

    async def relist():
        view = PlanListView(stand_in_client())
        view.relist([row("merge", "$1")])
        view.relist([row("remove", "$2")])
        assert (view.handler("merge"), view.handler("remove")) == (None, print)
        assert view.previewed() == "$2"
        view.closed()

    asyncio.run(relist())
