import sys


def test_an_agent_in_the_config_is_listed_with_what_its_profile_allows(termdeck):
    termdeck.configure(
        f"[agents.bare]\nprogram = '{sys.executable}'\nresume = ['{{conversation}}']\n"
        "[agents.mine]\nlike = 'claude'\nprogram = '/absent'\ngaps.fork = 'Not at work'"
    )
    found = {one["name"]: one for one in termdeck.json("agents")}
    assert "shell" not in found
    assert (found["bare"]["installed"], found["bare"]["version_run"]) == (True, "")
    assert {"resume", "checkpoints"} <= set(found["bare"]["can"]) and "fork" in found["bare"][
        "gaps"
    ]
    assert (found["mine"]["installed"], found["mine"]["gaps"]) == (False, {"fork": "Not at work"})

    rows = {line.split()[0]: line for line in termdeck.run("agents").stdout.splitlines() if line}
    assert "never run" in rows["bare"] and rows["mine"].endswith("all but fork")
    assert "Not at work" in termdeck.run("agents", "mine").stdout
    assert "claude" in termdeck.run("agents", "claud", status=2).stderr
