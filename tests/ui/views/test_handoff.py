from tests.harness.agents import install_fake, start_agent


def test_a_brief_that_was_left_in_the_editor_comes_back(termdeck):
    install_fake(termdeck)
    session = start_agent(termdeck, "fake")
    termdeck.call("prompt", session=session, text="SAY: hello", wait=True)
    (folder := termdeck.paths.data / "editing").mkdir()
    (folder / f"brief-{session}.md").write_text("Mind the tests.\n")
    console = termdeck.attach()
    console.prefix("X")
    console.see("Hand over", "Mind the tests.", "saved in your editor earlier")
