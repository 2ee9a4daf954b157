import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from termdeck.core.secrets import MASK
from termdeck.store.backups import back_up
from tests.deck.restore.rebooting import reboot, stored_bytes
from tests.harness.waiting import until
from tests.plans.driver.running import numbered, step

pytestmark = pytest.mark.slow

CHECK = "PASSWORD=sesame sh -c 'test ${#PASSWORD} = 6'"


def test_a_run_keeps_its_keys_and_commands_through_a_failure_and_stores_neither(
    repository, termdeck, monkeypatch
):
    termdeck.call("ls")
    monkeypatch.setenv("SHOP_KEY", "sesame")
    repository.script(
        a='[ "$TRY" = 1 ] || echo "$SHOP_KEY $API_TOKEN" | tr a-z A-Z > a.txt; report'
    )
    worker = f"API_TOKEN=sesame {repository.worker.removeprefix('exec ')}"
    run = repository.run(numbered(step("a")), agent_command=worker, check=[CHECK], attempts=1)
    assert run["status"] == "failed"
    monkeypatch.delenv("SHOP_KEY")
    termdeck.kill_server()
    repository.call("retry")
    run = repository.wait()
    assert (run["status"], repository.show(run, "a.txt")) == ("completed", "SESAME SESAME\n")
    assert b"sesame" not in stored_bytes(termdeck)


def test_after_a_reboot_a_run_asks_for_the_secret_of_its_command(repository, termdeck):
    repository.script(a="await go; echo a > a.txt; report")
    repository.start(numbered(step("a")), check=[CHECK])
    repository.await_call("a")
    reboot(termdeck)
    repository.release()
    assert "TERMDECK_SECRET=... termdeck plan resume" in repository.wait()["reason"]
    termdeck.run("plan", "resume", env={"TERMDECK_SECRET": "sesame"})
    assert repository.wait()["status"] == "completed"


def test_what_was_stored_whole_is_scrubbed_with_its_backups(repository, termdeck, monkeypatch):
    monkeypatch.setenv("ACME_SHOP", "sesame")
    session = termdeck.new("sh", "-c", 'echo "$1 $ACME_SHOP" >> seen', "--token", "sesame")
    run = repository.run(numbered(step("a")), check=[CHECK])
    monkeypatch.delenv("ACME_SHOP")
    reboot(termdeck)
    with closing(sqlite3.connect(termdeck.paths.database)) as database, database:
        for table, column in (("session", "command"), ("run", "content"), ("run_step", "content")):
            database.execute(
                f"UPDATE {table} SET {column} = replace({column}, ?, 'sesame')", [MASK]
            )
        database.execute("UPDATE signal SET content = json_set(content, '$.text', ?)", [CHECK])
        database.execute("DELETE FROM document WHERE name = 'scrubbed'")
    for path in Path(run["folder"]).glob("*.*"):
        path.write_bytes(path.read_bytes().replace(MASK.encode(), b"sesame"))
    back_up(termdeck.paths.database, "daily")

    termdeck.configure('[restore]\nsecret_variables = ["ACME_*"]')
    termdeck.call("ls")
    until(lambda: b"sesame" not in stored_bytes(termdeck), termdeck.log)
    termdeck.call("resume", session=session)
    until(lambda: (termdeck.folder / "seen").read_text().split() == ["sesame"] * 4)
    assert repository.status()["status"] == "completed"
