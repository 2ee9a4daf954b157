from termdeck.ui.text.results import result_lines


def test_every_empty_value_shows_as_a_dash():
    result = {"rules": [], "reason": "", "model": None, "ports": [3000, 3001]}
    assert result_lines(result) == ["rules: -", "reason: -", "model: -", "ports: 3000 3001"]
