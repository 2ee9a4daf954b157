"""Write and read rows with SQL that is built once.

peewee takes about a millisecond to build a query, which is many times what SQLite takes to run it.
These are for the rows that every turn touches. The models still say how each value is stored.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import peewee

from termdeck.store.database import Database, explained

Model = type[peewee.Model]


def put_row(database: Database, model: Model, values: Mapping[str, Any]) -> None:
    """Add the row, or give these values to the one that has its key.

    It is one statement, so outside a transaction it waits for the write lock as `writing` does.
    """
    with explained(database):
        database.execute_sql(_putting(model, tuple(values)), _stored(model, values))


def rows_where(
    database: Database,
    model: Model,
    equal: Mapping[str, Any],
    order_by: str = "",
    only: tuple[str, ...] = (),
    limit: int | None = None,
) -> list[dict[str, Any]]:
    """`order_by` is a field's name, after a `-` for the greatest first. `only` picks fields."""
    names = only or tuple(model._meta.fields)
    fields = [model._meta.fields[name] for name in names]
    with explained(database):
        sql = _selecting(model, names, tuple(equal), order_by)
        values = [*_stored(model, equal), -1 if limit is None else limit]
        rows = database.execute_sql(sql, values).fetchall()
    return [
        {one.name: one.python_value(value) for one, value in zip(fields, row, strict=True)}
        for row in rows
    ]


def _stored(model: Model, values: Mapping[str, Any]) -> list[Any]:
    fields = model._meta.fields
    return [fields[name].db_value(value) for name, value in values.items()]


def _column(model: Model, name: str) -> str:
    return f'"{model._meta.fields[name].column_name}"'


@cache
def _putting(model: Model, names: tuple[str, ...]) -> str:
    columns = [_column(model, name) for name in names]
    key = (_column(model, one.name) for one in model._meta.get_primary_keys())
    updates = (f"{column} = excluded.{column}" for column in columns)
    return (
        f'INSERT INTO "{model._meta.table_name}" ({", ".join(columns)}) '
        f"VALUES ({', '.join('?' * len(names))}) "
        f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {', '.join(updates)}"
    )


@cache
def _selecting(model: Model, names: tuple[str, ...], equal: tuple[str, ...], order_by: str) -> str:
    columns = ", ".join(_column(model, name) for name in names)
    wanted = " AND ".join(f"{_column(model, name)} = ?" for name in equal) or "1"
    order = f"ORDER BY {_column(model, order_by.removeprefix('-'))}" if order_by else ""
    order += " DESC" if order_by.startswith("-") else ""
    return f'SELECT {columns} FROM "{model._meta.table_name}" WHERE {wanted} {order} LIMIT ?'
