"""A class's name has one meaning in the whole package, so that a search for it finds one thing."""

import ast
from collections import defaultdict
from pathlib import Path

import termdeck


def test_no_class_name_is_used_twice():
    package, places = Path(termdeck.__file__).parent, defaultdict(list)
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            # peewee finds a model's options in an inner class of this name.
            if isinstance(node, ast.ClassDef) and node.name != "Meta":
                places[node.name].append(f"{path.relative_to(package)}:{node.lineno}")
    assert "Deck" in places
    assert {name: found for name, found in places.items() if len(found) > 1} == {}
