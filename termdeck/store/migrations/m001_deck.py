"""Sessions, signals and the layout."""

STATEMENTS: tuple[str, ...] = ()
