import sys

import pytest

from termdeck.core.lean_packages import make_lean

FILES = {
    "__init__": "from .small import one\nfrom big.large import (\n    two,\n)\nthree = one + two\n",
    "small": "one = 1\n",
    "large": "from big import one\ntwo = one + 1\n",
    "unnamed": "",
}


@pytest.fixture(autouse=True)
def big(tmp_path, monkeypatch):
    (tmp_path / "big").mkdir()
    for name, source in FILES.items():
        (tmp_path / "big" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in loaded():
        del sys.modules[name]


def loaded():
    return {name for name in sys.modules if name.partition(".")[0] == "big"}


def test_a_name_imports_only_its_own_module():
    make_lean("big")
    from big import one, unnamed

    assert (one, unnamed.__name__) == (1, "big.unnamed")
    assert loaded() == {"big", "big.small", "big.unnamed"}
    assert sys.modules["big"].two == 2
    assert "three" not in vars(sys.modules["big"])


def test_any_other_name_is_as_the_package_gives_it():
    make_lean("big")
    import big

    assert big.three == 3
    assert not hasattr(big, "four")


@pytest.mark.parametrize("home", [".gone", ".unnamed"])
def test_a_name_that_has_moved_is_still_found(home):
    make_lean("big", {"one": home})
    from big import one

    assert one == 1
