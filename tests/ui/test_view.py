from termdeck.ui.view import View


def test_a_view_that_keeps_failing_is_reported_once(mocker):
    view = View(mocker.Mock())
    view.lines = mocker.Mock(side_effect=[KeyError(), KeyError(), [], KeyError()])
    counts = []
    for _ in range(4):
        view.render((10, 2))
        counts.append(view.client.deck.events.report.call_count)
    assert counts == [1, 1, 1, 2]
