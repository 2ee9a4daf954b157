from termdeck.core.locks import is_locked
from tests.plans.parsing.samples import SAMPLES


def test_plan_check_shows_order_checks_and_problems_with_no_server(termdeck):
    (termdeck.folder / "plan.toml").write_text('[steps."s2.3"]\nagent = "codex"')
    seen = termdeck.json("plan", "check", SAMPLES["04"], "--plan-config", "plan.toml")
    build, copy, announce = seen["steps"][3:]
    assert seen["dialect"] == "heading-groups"
    assert build["after"] == ["s1.1", "s1.2", "s1.3"]
    assert build["checks"] == ["test -e dist/app.tar.gz", "tar -tzf dist/app.tar.gz"]
    assert (copy["gate"], copy["done"], announce["agent"]) == (True, False, "codex")

    text = termdeck.run("plan", "check", SAMPLES["06"]).stdout
    assert "7 to run, 1 already done" in text
    assert "  1 ┌ s1.2 T002  Add lint settings" in text
    assert "warning: line 52: this box is in no step" in text

    (termdeck.folder / "empty.md").write_text("# Nothing\n")
    refused = termdeck.run("plan", "check", "empty.md", status=1)
    assert "empty.md: the plan has no steps" in refused.stderr
    assert refused.stderr.count("\n") == 1
    assert not is_locked(termdeck.paths.server_lock)
