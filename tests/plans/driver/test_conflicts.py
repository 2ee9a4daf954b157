"""Steps that run side by side and change the same lines."""

import pytest

from tests.plans.driver.running import bullets, states, step

NAMES = "abcdef"
_RESOLVE = """if grep -q '^<<<<<<<' {0}; then sed -i '/^[<|=>]\\{{7\\}}/d' {0}
else await go; echo "- $NAME" >> {0}; echo $NAME > $NAME.txt; fi; report"""


@pytest.mark.slow
@pytest.mark.parametrize(("file", "workers"), [("CHANGELOG.md", 6), ("routes", 11)])
def test_six_steps_add_to_one_file(plans, file, workers):
    plans.init(**{file: "# Changes\n"})
    plans.script(**dict.fromkeys(NAMES, _RESOLVE.format(file)))
    plans.start(bullets(*map(step, NAMES)), jobs=6, attempts=1)
    for name in NAMES:
        plans.await_call(name)
    plans.release()

    run = plans.wait()

    assert set(states(run).values()) == {"completed"} and len(plans.calls()) == workers
    assert sorted(plans.show(run, file).splitlines()) == [
        "# Changes",
        *(f"- {one}" for one in NAMES),
    ]
    if workers > 6:
        assert "Resolve each place" in plans.prompt(plans.calls()[-1], 2)
