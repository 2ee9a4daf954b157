import os
import shutil
import subprocess
import venv

import pytest

from termdeck.workspace.redirect.environment import redirected, redirected_command

_FINDER = """\
import sys, importlib.util
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(Finder)
"""
_IMPORT = "python -c 'import shop.cart; print(shop.cart.WHERE)'"


class Checkouts:
    """Two trees of one project, whose files say which of the two they are in."""

    def __init__(self, top):
        self.top, self.checkout, self.folder = top, top / "my shop", top / "worktree"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(top)}
        for root, word in ((self.checkout, "checkout"), (self.folder, "worktree")):
            write(root / ".gitignore", "node_modules\n.venv\n_version.py\n")
            write(root / "src/shop/__init__.py", "")
            write(root / "src/shop/cart.py", f"WHERE = {word!r}\n")
            write(root / "bin/shop", f"#!/bin/sh\necho {word}\n")
            write(root / "packages/cart/index.js", f"console.log({word!r})\n")
            subprocess.run(["git", "init", "-q", root], check=True)

    def activate(self, folder):
        venv.create(folder, symlinks=True)
        self.env |= {"VIRTUAL_ENV": str(folder), "PATH": f"{folder}/bin:{self.env['PATH']}"}
        return next(folder.glob("lib/*/site-packages"))

    def says(self, command):
        env = redirected(self.env, self.checkout, self.folder, self.top / "scratch")
        command = redirected_command(command, self.checkout, self.folder)
        done = subprocess.run(
            ["sh", "-c", command], cwd=self.folder, env=env, capture_output=True, text=True
        )
        return (done.stdout + done.stderr).strip().splitlines()[-1]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


@pytest.fixture
def trees(tmp_path):
    return Checkouts(tmp_path.resolve())


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize("kind", ["path", "finder", "link", "strict", "variable"])
def test_an_editable_install_imports_the_worktree(trees, kind, inside):
    home = trees.checkout / ".venv" if inside else trees.top / "venv"
    packages, source = trees.activate(home), trees.checkout / "src"
    write(packages / "library.py", "WHERE = 'installed'\n")
    write(
        home / "bin/cart", f"#!{shutil.which('env')} python\nfrom shop.cart import *\nprint(WHERE)"
    )
    if kind == "path":
        write(packages / "shop.pth", f"{source}\n")
    elif kind == "finder":
        write(packages / "__editable___shop.py", _FINDER.format(f"{source}/shop/__init__.py"))
        write(packages / "shop.pth", "import __editable___shop\n")
    elif kind == "link":
        link(packages / "shop", source / "shop")
    elif kind == "strict":
        tree = trees.checkout / "build/__editable__.shop-1"
        for name in ("shop/__init__.py", "shop/cart.py"):
            link(tree / name, source / name)
        write(packages / "shop.pth", f"{tree}\n")
    else:
        trees.env["PYTHONPATH"] = str(source)

    assert trees.says(_IMPORT) == trees.says("cart") == "worktree"
    assert (
        trees.says(f"'{home}/bin/python' -c 'import library as l; print(l.WHERE)'") == "installed"
    )
    shutil.rmtree(trees.folder / "src/shop")
    assert "No module named 'shop'" in trees.says(_IMPORT)


def test_it_holds_when_a_command_sets_its_own_path_and_keeps_what_the_install_made(trees):
    packages = trees.activate(trees.top / "venv")
    write(packages / "shop.pth", f"{trees.checkout}/src\n")
    write(trees.folder / "run.sh", f"PYTHONPATH=. {_IMPORT}")
    write(trees.checkout / "src/shop/_version.py", "print('1.0')\n")
    write(trees.top / "mine/sitecustomize.py", "import builtins\nbuiltins.MINE = 'ran'\n")
    trees.env["PYTHONPATH"] = str(trees.top / "mine")

    assert trees.says("sh run.sh") == "worktree"
    assert trees.says(f"PYTHONPATH=. {trees.top}/venv/bin/{_IMPORT}") == "worktree"
    assert trees.says("python -c 'import shop._version'") == "1.0"
    assert trees.says("python -c 'print(MINE)'") == "ran"
    (trees.folder / "src/shop/cart.py").unlink()
    assert "No module named 'shop.cart'" in trees.says(_IMPORT)


def test_variables_links_and_commands_that_name_the_checkout(trees):
    checkout, folder = trees.checkout, trees.folder
    link(trees.top / "alias", checkout)
    link(trees.top / "local/linked", checkout / "bin/shop")
    write(checkout / "target/stale", "#!/bin/sh\necho checkout\n")
    write(checkout / "key.json", "{}")
    trees.env |= {
        "PATH": f"{trees.top}/alias/bin:{trees.top}/local:{checkout}/target:{trees.env['PATH']}",
        "CFLAGS": f"-I{checkout}/src -I{checkout}-old/src",
        "KEY_PATH": f"{checkout}/key.json",
    }

    assert trees.says("shop") == trees.says("linked") == "worktree"
    assert trees.says(f"'{checkout}/bin/shop'") == "worktree"
    assert "not found" in trees.says("stale")
    assert trees.says('echo "$CFLAGS"') == f"-I{folder}/src -I{checkout}-old/src"
    assert trees.says('cat "$KEY_PATH"') == "{}"


@pytest.mark.parametrize("way", ["linked", "copied", "variable"])
def test_node_packages_that_are_links_into_the_checkout(trees, way):
    modules = trees.checkout / "node_modules"
    write(modules / "left-pad/index.js", "installed\n")
    link(modules / "@shop/cart", trees.checkout / "packages/cart")
    if way == "linked":
        link(trees.folder / "node_modules", modules)
    elif way == "copied":
        shutil.copytree(modules, trees.folder / "node_modules", symlinks=True)
    else:
        trees.env["NODE_PATH"] = str(modules)
    first = 'IFS=:; for at in node_modules $NODE_PATH; do cat "$at/{}/index.js" && exit; done 2>&-'

    assert trees.says(first.format("@shop/cart")) == "console.log('worktree')"
    assert trees.says(first.format("left-pad")) == "installed"
    assert (modules / "@shop/cart").resolve() == trees.checkout / "packages/cart"
