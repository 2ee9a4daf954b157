"""One module for each table of the config file, with its dataclass named as `SECTION`.

The class's docstring and each field's help are printed in the manual: run `make docs` after a
change.
"""
