"""The model APIs, behind one call: `model.Model.ask`, which also retries.

`endpoint` chooses the provider, address and key. Each API's module imports its SDK, which is slow,
so it is imported only when it is used.
"""
