"""Projects as places: where a session goes, what a tab is called, and what a project shows."""

import pytest

from termdeck.store.documents import LAYOUT_DOCUMENT, load_document, save_document
from termdeck.workspace.projects.registry import main_database
from tests.harness.waiting import until
from tests.prompts.conversing import install_lifelike
from tests.workspace.checkouts import repository


def tabs(termdeck):
    names = {one["id"]: one["name"] for one in termdeck.call("ls")}
    return [(tab["label"], *map(names.get, tab["sessions"])) for tab in termdeck.call("tab list")]


def showing(termdeck, name, **options):
    return termdeck.new("sh", "-c", f"echo in-{name}; cat", name=name, **options)


def test_a_session_goes_to_a_tab_of_its_project(termdeck):
    blog = termdeck.folder / "blog"
    blog.mkdir()
    repository(blog)  # Inside a plain folder that is a project too, as the home folder often is.
    (blog / "posts").mkdir()
    for folder in (termdeck.folder, blog, termdeck.folder, blog / "posts"):
        termdeck.new(cwd=str(folder))
    assert tabs(termdeck) == [("shop", "shell", "shell-3"), ("blog", "shell-2", "shell-4")]


@pytest.mark.slow
def test_a_tab_keeps_its_name_and_its_place(termdeck):
    install_lifelike(termdeck)
    termdeck.new()
    agent = termdeck.new(agent="fake", prompt="Please add a dark style", tab=True)
    termdeck.new(name="docs", tab=True)
    console = termdeck.attach()
    console.see("1 shop", "2 shop/dark-style", "3 shop/docs")
    termdeck.call("focus", session=agent)
    termdeck.new("sh", "-c", r"printf '\033]2;a title\007'; cat", split="right")
    console.see("a title")
    termdeck.call("close", session=agent)
    termdeck.call("rename", session="docs", name="manual")
    console.prefix("<")
    console.see("1 shop/dark-style", "2 shop ", "3 shop/manual")
    x, y = console.find("3 shop/manual")
    console.mouse(x, y)
    for column in (x - 4, console.find("1 shop")[0], console.find("1 shop")[0] + 15):
        console.mouse(column, y, button=32)
    console.mouse(x, y, final="m")
    console.see("1 shop/manual", "2 shop/dark-style")
    termdeck.run("tab", "move", "right", "--tab", "2")
    assert "no tab 9" in termdeck.run("tab", "move", "9", status=1).stderr
    termdeck.run("server", "restart")
    assert [tab[0] for tab in tabs(termdeck)] == ["shop/manual", "shop", "shop/dark-style"]


def test_tabs_that_were_stored_without_a_topic_get_one(termdeck):
    for _ in range(2):
        termdeck.new(tab=True)
    termdeck.run("server", "stop")
    with main_database(termdeck.paths) as database:
        stored = load_document(database, LAYOUT_DOCUMENT)
        bare = [{"root": tab["root"], "name": ""} for tab in stored["tabs"]]
        save_document(database, LAYOUT_DOCUMENT, {"tabs": bare, "recent": [], "zoomed": None})
    assert tabs(termdeck) == [("shop", "shell"), ("shop/shell-2", "shell-2")]


@pytest.mark.slow
def test_a_project_shows_only_its_own_panes_of_a_mixed_tab(termdeck, tmp_path):
    (blog := tmp_path / "blog").mkdir()
    showing(termdeck, "cart")
    showing(termdeck, "posts", cwd=str(blog), split="right")
    showing(termdeck, "stock", split="down")
    showing(termdeck, "feed", cwd=str(blog), tab=True)
    console = termdeck.attach()
    console.see("in-feed")
    console.prefix(")")
    console.see("in-cart", "in-stock", "showing only shop")
    assert "in-posts" not in console.text and "feed" not in console.rows[0]
    until(lambda: termdeck.session("stock")["size"][1] == 32)
    wide = termdeck.session("cart")["size"][0]
    console.prefix("ctrl+right")
    until(lambda: termdeck.session("cart")["size"][0] == wide + 2)
    console.prefix("o")
    until(lambda: termdeck.session("cart")["focused"])
    console.prefix("o")
    until(lambda: termdeck.session("stock")["focused"])

    console.prefix("(")
    console.see("in-feed")
    console.prefix("n")
    console.see("in-posts")
    assert "in-cart" not in console.text
    console.prefix("&")
    console.see("Close this tab")
    console.type("y")
    console.see("in-feed")
    assert tabs(termdeck) == [("shop/cart", "cart", "stock"), ("blog/feed", "feed")]


def test_a_dialog_acts_on_the_tab_that_it_showed_though_others_close(termdeck):
    for name in ("a", "b", "c", "d"):
        showing(termdeck, name, tab=True)
    console = termdeck.attach()
    console.see("in-d")
    console.prefix("m")
    console.see("Move d to")
    console.press("down")
    termdeck.run("close", "a")
    console.press("enter")
    until(lambda: [tab[1:] for tab in tabs(termdeck)] == [("b", "d"), ("c",)])

    termdeck.run("focus", "c")
    console.see("in-c")
    console.prefix(",")
    console.see("Name this tab")
    termdeck.run("focus", "b")
    console.type("notes\r")
    until(lambda: [tab["name"] for tab in termdeck.call("tab list")] == ["", "notes"])


def test_only_the_left_button_drags_a_tab(termdeck):
    for name in ("a", "b"):
        showing(termdeck, name, tab=True)
    console = termdeck.attach()
    console.see("in-b")
    first, second = (console.rows[0].index(f" {number} ") + 1 for number in (1, 2))
    console.click(first, 0)
    console.see("in-a")

    def drag(button, start, end):
        console.mouse(start, 0, button)
        console.mouse(end, 0, 32 + button)
        console.mouse(end, 0, button, final="m")

    drag(1, first, second)
    console.type("after\r")
    console.see("after")
    assert [tab[1] for tab in tabs(termdeck)] == ["a", "b"]
    drag(0, first, second)
    until(lambda: [tab[1] for tab in tabs(termdeck)] == ["b", "a"])
