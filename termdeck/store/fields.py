"""Field types that the models share."""

import json
from typing import Any

import peewee


class JsonField(peewee.Field):
    """Any JSON value. It also keeps a file name that is not UTF-8, which plain text cannot.

    A dataclass in it is stored as its fields.
    """

    field_type = "TEXT"

    def db_value(self, value: Any) -> str:
        return json.dumps(value, default=vars)

    def python_value(self, value: str) -> Any:
        return json.loads(value)
