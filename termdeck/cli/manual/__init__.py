"""The references and man pages, made from the declarations. `make docs` writes them."""
