"""All that termdeck knows about coding agents. No code outside an agent's folder asks which it has.

Each agent is one folder here, and `folders` finds them, so there is no list to add a name to:

    NAME/profile.toml   how to launch it, and how to read its screen (`profile.Profile`)
    NAME/dialogs.toml   optional: more of the profile
    NAME/ignored.txt    optional: its own files in a workspace, which checkpoints leave out
    NAME/logs.py        optional: `LOGS` reads its conversations (`logs.base.LogFormat`)
    NAME/headless.py    optional: `DIALECT` runs it with no screen (`headless.base.Dialect`)
    NAME/channel.py     optional: `CHANNEL` carries its requests and answers (`channel.Channel`)
    NAME/choices.py     optional: `choices_of` finds the mode and model that a sleep must keep
    NAME/modes.py       optional: `eased` gives back what a mode takes away, where a hook holds it

A profile is data, and names the code that it uses. So a user's config can change an agent, or add
one that borrows another's log format; `catalogue` merges the two. Code is imported, and a profile's
patterns are compiled, only at first use, which keeps start-up quick.

The rest is shared by all agents, and holds no state about any session:

    launching    `launch` builds a command line; `recognise` identifies a running process
    the screen   `view` is what the rules see; `conditions`, `rules` and `dialog_rules` declare
                 them; `input_box`, `dialogs` and `menus` apply them; `verdict` names the state
    requests     `request.Request` is what an agent asks, from a channel, a log or the screen
    errors       `error_text` takes the message out of a provider's JSON response

`termdeck.watch` decides when to look, and remembers what was seen.
"""
