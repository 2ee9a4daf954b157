import pytest

from tests.harness.waiting import until

pytestmark = pytest.mark.slow


def test_the_settings_screen_writes_the_file_and_reloads(termdeck):
    termdeck.configure('# mine\ntheme = "Forest"\n')
    console, file = termdeck.attach(), termdeck.paths.config_file
    console.prefix("S")
    console.see("THEME", "▌ ● forest", "Light")
    console.press("up", "enter")
    until(lambda: 'theme = "ember"' in file.read_text())
    console.see("▌ ● ember")
    console.type("/Ring the\r\r")
    console.see("▌ ○ off")
    console.type("/deck.settings\r\r")
    console.see("Press what follows", "It replaces S.")
    console.press("f9")
    console.see("F9")
    console.type("/git-log.message\rt f8\r")
    console.see("m F8")
    for size in ((1, 1), (30, 5), (120, 36)):
        console.resize_deck(*size)
    console.press("esc")
    console.lose("KEYS")
    console.prefix("f9")
    console.see("THEME")
    assert file.read_text().startswith("# mine\n")


def test_a_key_is_taken_by_pressing_it_and_its_loser_is_named(termdeck):
    termdeck.configure("[commands.top]\nrun = 'top'\nkey = 'Z'  # mine\n")
    termdeck.new(name="work")
    console, file = termdeck.attach(), termdeck.paths.config_file
    console.prefix("S")
    console.see("THEME")
    console.type("/deck.zoom\rax")
    console.see("“Close this pane” has lost x, and is in the palette now", "x z")
    console.type("\rZ")
    console.see("“Run top” has lost Z")
    console.type("dq")
    console.see("`q` could not be typed")
    console.press("d", "ctrl+space")
    console.see("is the prefix")
    console.press("d", "esc", "d", "alt+z")
    console.see("Alt+z with no prefix")
    console.press("esc", "alt+z")
    console.see("zoomed")
    assert "# mine" in file.read_text()
    assert termdeck.json("config", "get", "keys.deck.close") == ["x"]
    assert termdeck.json("config", "get", "keys.deck.zoom") == ["Z"]

    console.prefix("S")
    console.see("THEME")
    console.type("/deck.zoom\rx")
    until(lambda: "zoom" not in file.read_text())
    console.type("/keys.prefix\r\r")
    console.press("ctrl+f")
    console.see("has lost ctrl+f")
    console.press("esc", "ctrl+f", "z")
    console.lose("zoomed")
