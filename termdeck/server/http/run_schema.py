"""A run as the API describes it."""

from termdeck.server.http.openapi import record

STATUSES = ("created", "running", "succeeded", "failed")
RUN_SCHEMA = record(
    id="string",
    created_at="string",
    plan_path="string?",
    phase=("planning", "executing", "validating", "reviewing", "complete"),
    status=STATUSES,
)
