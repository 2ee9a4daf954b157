"""What a request that overwrites a file shows of that file."""

import pytest

from termdeck.agents.tool_requests import tool_request


def overwriting(folder, data):
    (folder / "a.txt").write_bytes(data)
    return tool_request("Write", {"file_path": "a.txt", "content": "new\n"}, "hook", str(folder))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_text_that_would_be_lost_is_in_the_diff(tmp_path, encoding):
    assert "\n-café\n+new\n" in overwriting(tmp_path, "café\n".encode(encoding)).diff


def test_a_file_that_is_not_text_is_named_with_the_cause(tmp_path):
    detail = overwriting(tmp_path, "café\n".encode("latin-1")).detail
    assert "present text is not shown" in detail and "a.txt line 1 is not UTF-8" in detail


@pytest.mark.parametrize(
    ("tool", "every", "detail"),
    [
        ("Edit", False, ""),
        ("Edit", True, "replace_all: true"),
        ("Odd", False, "replace_all: false"),
    ],
)
def test_a_known_edit_names_only_the_switches_that_are_on(tool, every, detail):
    edit = {"file_path": "a.txt", "old_string": "a", "new_string": "b", "replace_all": every}
    assert tool_request(tool, edit, "hook").detail == detail
