from pathlib import Path

import pytest

from tests.harness.waiting import until
from tests.workspace.checkouts import commit, git, repository


def test_the_switcher_narrows_the_deck_to_one_project(termdeck, tmp_path):
    (blog := tmp_path / "blog").mkdir()
    termdeck.new(name="posts", cwd=str(blog))
    termdeck.new(name="cart", tab=True)
    console = termdeck.attach()
    console.see("1 blog/posts", "2 shop/cart", "  blog  ", "  shop  ")
    console.prefix("W")
    console.see("All projects")
    console.type("blog\r")
    console.lose("cart")
    assert console.rows[0].rstrip().endswith("blog")
    later = termdeck.new(name="stock", no_focus=True)
    assert termdeck.session(later)["tab"] == 2
    console.prefix("W")
    console.see("2 open")
    console.press("enter")
    console.see("cart", "stock")
    termdeck.call("close", session=later)
    console.until(lambda: any(row.startswith("  closed ") for row in console.rows))


@pytest.mark.slow
def test_a_worktree_is_started_reviewed_and_finished(termdeck):
    shop = repository(termdeck.folder)
    console = termdeck.attach()
    console.prefix("M")
    console.see("this pane is in no worktree; ^Space B lists them")
    console.prefix("N")
    console.see("Work in")
    console.type("\tshell")
    console.press("up", "up", "right", "enter")
    tree = Path(until(lambda: termdeck.call("ls"))[0]["cwd"])
    console.lose("Work in")
    (tree / "a.txt").write_text("from the agent\n")
    console.prefix("B")
    console.see("1 uncommitted")
    console.type("x")
    console.see("Remove the worktree")
    console.type("y")
    console.see("Work would be lost", "a.txt")
    console.type("n")
    commit(shop, {"b.txt": "meanwhile"})
    console.type("M")
    console.see("from the agent")
    console.type("s")
    console.see("Squash shell into main")
    console.type("Land it\r")
    console.see("squashed shell into main")
    assert git(shop, "log", "-1", "--format=%s") == "Land it"
    assert (shop / "a.txt").read_text() == "from the agent\n"


def test_stepping_through_tabs_stays_in_the_shown_project(termdeck, tmp_path):
    (blog := tmp_path / "blog").mkdir()
    for name, folder in (("posts", blog), ("cart", termdeck.folder), ("drafts", blog)):
        termdeck.new("sh", "-c", f"echo in-{name}; cat", name=name, cwd=str(folder), tab=True)
    console = termdeck.attach()
    console.see("in-drafts")
    console.prefix("W")
    console.see("All projects")
    console.type("blog\r")
    console.lose("cart")
    for key, name in (("p", "posts"), ("n", "drafts"), ("n", "posts"), ("p", "drafts")):
        console.prefix(key)
        console.see(f"in-{name}")
