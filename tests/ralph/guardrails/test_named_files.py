"""Nothing here is run: the commands are only read."""

import pytest

from termdeck.ralph.guardrails.launchers import all_commands
from termdeck.ralph.guardrails.named_files import mentioned, written
from termdeck.ralph.guardrails.paths import PathBounds
from termdeck.ralph.outcomes import GuardrailViolation

OUTSIDE = """
cp a ../b
cp -t ../b a
mv a ../b
mv ../a b
rm -f ../a
rm link/a
mkdir -p /srv/a
touch ../a
chmod +x ../a
ln -s a ../b
sed -i s/a/b/ ../a
dd if=a of=/dev/disk9
cd .. && echo a > b
cd sub && echo a > ../../b
cd /srv; env touch a
bash -lc 'rm ../a'
""".strip().split("\n")

IN_GIT = """
cp hook .git/hooks/pre-commit
rm .git/index
cd .git && echo a >> config
cd ROOT && echo a >> .git/config
echo a > ROOT/.git/config
""".strip().split("\n")

ALLOWED = """
cp ../a b
ln -sf /srv/a link
rm link
sed s/a/b/ ../a
sed -i /a/d b
mv a /tmp
cd /tmp && touch a
cd sub && touch ../a
(cd /srv && ls); touch a
cd "$DIR" && touch a
cd /srv && ls; cd -; touch a
ssh localhost 'cd /srv && touch a'
ls >/dev/null 2>&1 >&-
""".strip().split("\n")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("named").resolve() / "work"
    (root / "sub").mkdir(parents=True)
    (root / "sub/.env").touch()
    (root / "link").symlink_to(root.parent)
    return root


def verdict(command, root):
    try:
        written(list(all_commands(command.replace("ROOT", str(root)))), root, PathBounds(root))
    except GuardrailViolation as violation:
        return "outside" if "outside" in str(violation) else ".git"
    return "allowed"


def test_where_a_command_may_write(root):
    table = {"outside": OUTSIDE, ".git": IN_GIT, "allowed": ALLOWED}
    expected = {command: name for name, commands in table.items() for command in commands}
    assert {command: verdict(command, root) for command in expected} == expected


def test_a_file_is_found_behind_a_cd(root):
    commands = list(all_commands("cd sub && format .en*"))
    assert mentioned(commands, root, PathBounds(root)) == [root / "sub/.env"]
