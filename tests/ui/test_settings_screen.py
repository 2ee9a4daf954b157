from tests.harness.waiting import until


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
    console.see("Keys, such as")
    console.press("ctrl+u")
    console.type("f9\r")
    console.see("F9")
    console.type("/git-log.message\r\r f8\r")
    console.see("m F8")
    for size in ((1, 1), (30, 5), (120, 36)):
        console.resize_deck(*size)
    console.press("esc")
    console.lose("KEYS")
    console.prefix("f9")
    console.see("THEME")
    assert file.read_text().startswith("# mine\n")
