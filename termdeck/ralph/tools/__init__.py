"""What the model can do. `specs` describes the tools to it, and checks its calls.

The other modules do the work, and check nothing: `ralph.actions` applies the guardrails first.
"""
