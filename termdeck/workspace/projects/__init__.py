"""Know a code base again, wherever it is. Every call blocks.

`fingerprints` reads a folder's first commits, remote and path. `registry` compares them with the
stored projects, to tell the same checkout, a moved one, a clone and a stranger apart.
"""
