from tests.agents.logs.homes import Home, assistant, call, result, user


def test_a_subagents_work_is_nested_and_streamed_apart(termdeck, connect, paths):
    home, api = Home(paths.data.parent.parent), connect()
    home.say("talk", user("go"), call("t", "Agent", description="Look"))
    home.subagent("talk", "a", *(assistant(f"step {n}") for n in range(250)), toolUseId="t")
    _, started = api.get("/v1/transcripts/talk")["entries"]
    assert started["entries"][-1]["text"] == "step 249"

    live = api.socket("/v1/transcripts/talk/live")
    assert (
        live.await_message("subagent_entry", lambda one: one["text"] == "step 249")["under"] == "t"
    )
    home.say("talk", result("t", "found it"))
    live.await_message("entry", lambda one: one["tool"] and one["tool"]["result"] == "found it")
    assert [one["kind"] for one in live.heard if one["type"] == "entry"] == ["user", "tool", "tool"]
