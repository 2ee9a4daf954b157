"""Links to the servers of other machines.

Each machine is complete by itself. This server runs `termdeck machine serve` there, through ssh or
another pipe (`transport.py`), and that joins the pipe to the server's socket on that machine.

A link is one-way: this end (`link.py`) calls commands, and the far end (`server/link.py`) answers.
Nothing that arrives is ever run, and a command that came over a link goes no further, so two
machines may add each other. Many calls share the pipe (`streams.py`), and whatever arrives is
checked against `messages.py` before it is used.

Two of the commands never return:

- `machine watch` sends what has changed in the far sessions and signals (`feed.py`). From that,
  `replica.py` keeps a `Mirror` of each session in `Sessions.remote`. Mirrors have panes, but they
  are not in `Sessions.open`, so nothing here watches, records or restarts them.
- `machine screen` sends one session's changed rows (`screen_sender.py`), and takes its keys. It
  stops while nobody draws them (`remote_terminal.py`), so a hidden pane costs nothing.

Notices have a stream of their own, from `notice_log.py` to `remote_notices.py`. `uploads.py` copies
a pasted file, and `remote_queue.py` follows an agent's queue while a view shows it.

`machines.py` is the part that holds the links. `adding.py`, `finding.py` and `installing.py` set a
machine up, `ssh_login.py` keeps its one login, and `forwards.py` opens its ports here.
"""
