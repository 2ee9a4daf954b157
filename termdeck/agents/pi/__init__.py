"""pi. It has no permission prompts of its own, so termdeck loads an extension that adds them.

`extension.js` asks through termdeck's hook, and `channel` reads what it asks.
"""
