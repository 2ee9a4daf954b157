"""Index and search transcripts: agents' conversations, and the output of plain programs.

The logs are the truth, and the index (`transcripts.db`) is a copy that outlives them. A source
(`sources`) is an agent's own log, read by that agent's `LogFormat`, or a session's raw output,
which `output` and `clean_text` turn into lines. Both arrive as batches of entries with a cursor.
`refresh` stores each batch and its cursor in one transaction, so indexing can stop at any moment,
and later reads only what is new.

    index.Transcripts      the one way in: scan, list, read, search, forget
    archive.Archive        the same for commands, which name a transcript by a session or an id
    origins.Origins        which source belongs to which session
    tree, export           reading order with subagents nested; markdown and JSON
    follower, indexer      the server's side, and the child process that it starts

Everything but `follower` blocks. The server reads in threads, and leaves all writing to the
indexer process, so that parsing a large log never holds its interpreter lock. That process also
compresses finished output logs (`compression`). The SQL is in `termdeck.store`.
"""
