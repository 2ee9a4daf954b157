"""What is known of a session moves from notes beside it into its own row."""


def _note(kind: str, value: str = "content", tables: str = "session_note") -> str:
    return f"(SELECT {value} FROM {tables} WHERE kind = '{kind}' AND session = session.id)"


_WITH_KEY = f"json(coalesce({_note('image-with-key')}, 'false'))"
_IMAGE = f"json_object('name', json(content), 'with_key', {_WITH_KEY})"
_MEMBERS = "session_note, json_each(content)"
_COLUMNS = {
    "image": ("TEXT NOT NULL DEFAULT 'null'", f"coalesce({_note('image', _IMAGE)}, 'null')"),
    "container_removal": ("TEXT NOT NULL DEFAULT '[]'", f"coalesce({_note('container')}, '[]')"),
    "typed_agent": ("TEXT NOT NULL DEFAULT 'null'", f"coalesce({_note('guest')}, 'null')"),
    "log_homes": ("TEXT NOT NULL DEFAULT '[]'", f"coalesce({_note('log-homes')}, '[]')"),
    "used_conversation": ("TEXT", _note("used-conversation", "json_extract(content, '$')")),
    "fork_parent": ("TEXT", _note("fork", "json_extract(content, '$[0]')")),
    "fork_conversation": ("TEXT", _note("fork", "json_extract(content, '$[1]')")),
    "last_state": ("TEXT", _note("state-since", "key", _MEMBERS)),
    "last_state_since": ("REAL", _note("state-since", "value", _MEMBERS)),
}

STATEMENTS = (
    *(f"ALTER TABLE session ADD COLUMN {name} {kind}" for name, (kind, _) in _COLUMNS.items()),
    *(f"UPDATE session SET {name} = {value}" for name, (_, value) in _COLUMNS.items()),
    "ALTER TABLE session ADD COLUMN pid INTEGER",
    "ALTER TABLE session ADD COLUMN cut_off_conversation TEXT",
    """DELETE FROM session_note WHERE kind IN (
        'image', 'image-with-key', 'container', 'guest', 'log-homes', 'used-conversation', 'fork',
        'state-since'
    )""",
)
