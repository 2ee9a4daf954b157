from tests.harness.waiting import until


def drive_through_the_api(api, agent, folder):
    """Create, stream, approve, deny, read the transcript, cancel. Returns the live entries."""
    status = api.socket("/v1/events")
    session = api.start(agent=agent, prompt="RUN: touch made", permission="ask", cwd=str(folder))
    events = api.socket(f"{session}/events")
    live = api.socket(f"/v1/transcripts/{api.get(session)['id']}/live")
    asked = status.await_message("signal")["signal"]
    assert (asked["kind"], asked["command"]) == ("approval", "touch made")
    assert api.get(session)["approval_pending"]
    assert not (folder / "made").exists()
    decided = api.post(f"{session}/approval", 202, approved=True)
    assert decided == {"id": session.rpartition("/")[2], "approved": True}
    assert events.await_message("approval-decision")["approved"] is True
    live.await_message("entry", lambda entry: entry["text"] == "RUN: touch made")
    until((folder / "made").exists)
    api.post(f"{session}/approval", 409, approved=True)

    reply = api.post(f"{session}/prompt", text="SAY: pelican", wait=True)
    assert "pelican" in reply["result"]
    live.await_message("entry", lambda e: e["kind"] == "assistant" and "pelican" in e["text"])
    api.socket(f"{session}/terminal").send(type="submit", text="RUN: touch refused")
    request = events.await_message("approval-requested", lambda one: "refused" in one["prompt"])
    api.post(f"/v1/signals/{request['request']}/deny", 202)
    assert events.await_message("approval-decision")["approved"] is False
    until(lambda: "touch refused" in api.get(f"{session}/transcript"))
    assert "pelican" in api.get("/v1/search?words=pelican")[0]["snippet"]

    assert api.post(f"{session}/cancel", 202) == ""
    events.await_message("exit")
    assert events.await_close() == 1000
    assert "pelican" in "".join(one["text"] for one in events.heard if one["type"] == "output")
    assert api.get(session)["status"] == "cancelled"
    assert not (folder / "refused").exists()
    return [one for one in live.heard if one["type"] == "entry"]
