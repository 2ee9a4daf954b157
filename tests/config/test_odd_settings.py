import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termdeck.commands.context import Context
from termdeck.commands.handlers.config import config_set
from termdeck.config.dotted import nested, spelled
from termdeck.config.files import parse_toml, read_toml
from termdeck.config.layers import Layer
from termdeck.config.schema import ConfigError
from termdeck.config.sections.general import General
from termdeck.config.settings import load_settings, settings_of
from termdeck.config.values import user_values
from tests.harness.fuzzing import examples
from tests.server.odd_arguments import TEXTS, is_clean

pytestmark = pytest.mark.fuzz

KEYS = [one.key for one in user_values(settings_of([])) if one.key[0] != "keys"]
KEYS += [("keys", "prefix"), ("keys", "deck", "zoom"), ("keys", "deck"), ("projects", "a", "check")]
PLAIN = st.sampled_from(TEXTS) | st.integers() | st.floats() | st.booleans() | st.dates()
VALUES = PLAIN | st.lists(PLAIN, max_size=2) | st.dictionaries(st.sampled_from(TEXTS), PLAIN)
BEYOND_ASCII = st.text(st.characters(min_codepoint=0x80, codec="utf-8"))
ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


@given(
    st.dictionaries(st.text("abc_", min_size=1), BEYOND_ASCII),
    st.sampled_from(ENCODINGS),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n", " \t\r\n"]),
)
def test_a_table_is_the_same_however_it_was_saved(tmp_path_factory, table, encoding, end):
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())
    file = tmp_path_factory.getbasetemp() / "saved.toml"
    file.write_bytes(("\ufeff" + end.join(lines)).encode(encoding))
    assert read_toml(file) == table


@given(st.text("a1 =\"'[]{}.,#\\\n“:\xa0\x1b"))
def test_wrong_toml_is_placed(text):
    try:
        parse_toml(text)
    except ConfigError as error:
        assert is_clean(str(error))
        assert str(error).startswith("line ") or "end of the file" in str(error)


@given(st.sampled_from(KEYS), VALUES)
def test_any_value_is_taken_or_refused_by_its_key(key, value):
    try:
        settings_of([Layer("mine.toml", nested(key, value))])
    except ConfigError as error:
        assert all(line.startswith("mine.toml: ") and key[0] in line for line in error.lines)
        assert error.lines


def test_set_stores_what_was_typed_or_changes_nothing(paths):
    context = Context(paths, "/", {})
    config_set(context, "shell", "sh", False)

    @settings(max_examples=examples(15))
    @given(
        st.just("shell") | st.sampled_from([*map(spelled, KEYS), *TEXTS]),
        st.sampled_from(TEXTS) | st.text(),
    )
    def typed(key, text):
        paths.config_file.write_text(before := "# mine\n")
        try:
            config_set(context, key, text, False)
        except ConfigError:
            assert paths.config_file.read_text() == before
        else:
            assert paths.config_file.read_text().startswith(before)
            assert load_settings(paths, {})[General].shell == (text if key == "shell" else "")

    typed()
