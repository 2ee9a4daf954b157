import pytest

from termdeck.prompts.images import named_images, with_images, without_images
from tests.harness.waiting import until
from tests.prompts.conversing import install_lifelike, prompts_of
from tests.prompts.test_real_agents import ONE_PIXEL


@pytest.mark.slow
def test_files_are_completed_on_a_phone(termdeck, tmp_path):
    install_lifelike(termdeck)
    for name in ("src/totals.py", "my notes/to do.md", "../shots/one shot.png"):
        (termdeck.folder / name).parent.mkdir()
        (termdeck.folder / name).write_bytes(ONE_PIXEL)
    session = termdeck.new(agent="fake")
    console = termdeck.attach(size=(40, 20))
    console.prefix("i")
    console.type("mail a@b, see @totl\tand @todo")
    console.see("to do.md  my notes")
    console.press("enter")
    console.type("like @../shot\t\tfor @tot")
    console.see("totals.py  src", "1 image one shot.png", "fake gets only the path")
    console.press("esc")
    console.lose("totals.py  src")
    console.press("enter")
    assert until(lambda: prompts_of(termdeck, session)) == [
        'mail a@b, see @src/totals.py and @"my notes/to do.md" like "../shots/one shot.png" '
        f"for @tot\n[image: {tmp_path}/shots/one shot.png]"
    ]
    wrong = termdeck.run("prompt", session, "see", "--image", "src/totals.py", status=1)
    assert "ends in .png" in wrong.stderr


@pytest.mark.slow
def test_recipients_are_picked_by_ticks_tab_or_project(termdeck, tmp_path):
    install_lifelike(termdeck)
    (blog := tmp_path / "blog").mkdir()
    termdeck.new(agent="fake", name="feed", cwd=str(blog))
    termdeck.new(agent="fake", name="stock")
    termdeck.new(agent="fake", name="cart", tab=True)
    termdeck.new(agent="fake", name="posts", cwd=str(blog), split="down")
    console = termdeck.attach()
    for text, keys, title in (
        ("tab", "\r", ""),
        ("project", "shop\r", ""),
        ("ticks", "posts \x15feed \x15stock ", "Send to 2 agents"),
    ):
        console.prefix("i")
        console.type(f"SAY: {text}\x14")
        console.see("Send to 1 agent")
        console.type(keys)
        if title:
            console.see(title, "[x]")
            console.press("enter")
        console.press("enter")
        console.lose(f"│ SAY: {text}")
    wanted = {
        "feed": ["SAY: ticks"],
        "stock": ["SAY: project", "SAY: ticks"],
        "cart": ["SAY: tab", "SAY: project"],
        "posts": ["SAY: tab"],
    }

    def got():
        return {name: prompts_of(termdeck, name) for name in wanted}

    until(lambda: got() == wanted, got)


@pytest.mark.parametrize(
    ("written", "attached"),
    [
        ("see a shot.PNG.", True),
        ("see '{}/a shot.PNG' ", True),
        ("({}/a\\ shot.PNG)", True),
        ("file://{}/a%20shot.PNG", True),
        ("rename `a shot.PNG`", False),
        ("a shot.PNG.bak", False),
        ("gone.png text.png \0.png", False),
    ],
)
def test_an_image_is_found_however_its_path_is_written(tmp_path, written, attached):
    (image := tmp_path / "a shot.PNG").write_bytes(ONE_PIXEL)
    (tmp_path / "text.png").write_text("version https://git-lfs")
    text = written.format(tmp_path)
    whole = with_images(*named_images(text, str(tmp_path)))
    assert without_images(whole) == (text, [str(image)] if attached else [])
    assert with_images(*named_images(whole, str(tmp_path))) == whole
