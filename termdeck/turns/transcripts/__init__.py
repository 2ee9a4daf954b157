"""Keep the transcripts up to date, and use them, while the server runs.

`schedule` decides when to index, and `library` is the server's way to the index. `continuing`
resumes or forks the conversation of a transcript. `forgetting` erases one from the server.
"""
