"""What the user's `[[policy.rules]]` mean, for the inbox and for a worker's guard.

`rules` works out what they say of one request, and `patterns` matches one command or file.
Whatever is in doubt is left to the user.
"""
