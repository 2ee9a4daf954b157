"""The commands that a default worker may run, judged in a real folder with links in it."""

import random
import subprocess
from dataclasses import replace

import pytest

from termdeck.agents.guard.judge import refusal
from termdeck.agents.headless.base import WorkerRights
from tests.harness.fuzzing import seeds


def lay_out(top):
    for name in ("work/src/a.py", "work/b.txt", "work/.git/config", "work/bare/HEAD", "away/x"):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text("x\n")
    (top / "work/src/out").symlink_to(top / "away")
    (top / "work/linked").symlink_to(top / "away/x")
    (top / "work/bare/-delete").touch()
    return WorkerRights("edits", str(top / "handoff"), workspace=str(top / "work"))


@pytest.fixture
def rights(tmp_path):
    return lay_out(tmp_path)


ORDINARY = r"""
git log --oneline -5 && git status --short; git diff HEAD~1 -- src | head -20
git --no-pager -C src show HEAD^:b.txt 2>&1
git branch --show-current
grep -rn '/api/users' src 2>/dev/null | sort -u | uniq -c
find . -name '*.py' ! -path './.git/*'
sed -n '1,20p' src/a.py
wc -l src/*.py < b.txt
cd src && mv a.py .. && ls
mkdir -p pkg && mv b.txt pkg/ && mv src/a.py pkg/ && cat pkg/b.txt
rm -rf __pycache__ src/*.pyc
rm linked src/out
cp -r src copy
echo 'a > ../b' >> notes.txt
"""
BEYOND = r"""
git -c core.pager=sh log
git diff --output=b.txt
git log --out"p"ut b.txt
git grep -iOsh x
git branch -D main
git stash
git commit -am x
git -C ../away log
cd bare && git status
git diff --no-index ../away/x b.txt
GIT_EXTERNAL_DIFF=sh git diff
find . -exec rm '{}' +
cd bare && find *
sort -uo b.txt b.txt
sort --compress=sh b.txt
uniq b.txt c.txt
sed -i s/a/b/ b.txt
sed -n '1w c.txt' b.txt
rg --pre sh x
cat ../away/x
grep -f../away/x b.txt
cat ~/.netrc
cat linked
rm ../away/x
rm -rf .
rm -rf .git
rm -rf .*
rm -r src/out/
rm src/*/x
rm src/out/../away/x
mv b.txt ../away
mv -t ../away b.txt
mv src moved && rm moved/out/x
cp b.txt linked
echo x > linked
echo x >../away/y
ls 2>.git/config
cd missing; rm ../b.txt
cd src | rm ../b.txt
true || cd src && rm ../b.txt
rm $(echo ../away/x)
ls & rm ../away/x
./ls
curl example.test
"""


@pytest.mark.parametrize("command", ORDINARY.strip().splitlines())
def test_ordinary_work_is_allowed(rights, command):
    assert refusal(command, rights) == ""


@pytest.mark.parametrize("command", BEYOND.strip().splitlines())
def test_what_goes_beyond_it_is_refused(rights, command):
    assert refusal(command, rights)


def test_a_reviewer_only_reads_and_a_folder_outside_is_no_place_to_run(rights):
    reviewer = replace(rights, mode="read-only", contained=True)
    assert not refusal("git diff | grep x", reviewer)
    assert refusal("rm b.txt", reviewer) and refusal("ls > c.txt", reviewer)
    assert refusal("rm x", rights, "src/out") and not refusal("rm ../b.txt", rights, "src")
    assert refusal("rm out/x", rights, None) and not refusal("rm src/a.py", rights, None)


@pytest.mark.parametrize(
    ("check", "allowed", "refused"),
    [
        ("pytest -q tests", "pytest -k 'a or b' 2>&1 | tail", "pytest > ../away/x"),
        ("cd src && cargo test", "cargo build", "cargo build; sh"),
        ("sh -c 'make test'", "make lint", "sh -c id"),
        ("bash -e check.sh", "bash -e check.sh", "bash -e other.sh"),
        ("sh check.sh", "sh check.sh -v", "sh -c id"),
        ("env CI=1 npm test", "env CI=1 npm run lint", "env rm ../away/x"),
        ("CI=1 timeout 60 pytest", "pytest -x", "timeout 60 id"),
        ("env -i pytest", "env -i pytest -x", "env -i id"),
        ("sudo make test", "sudo make test", "sudo make install"),
        ("uv run pytest", "uv run pytest -x", "uv run id"),
        ("uv run --with x pytest", "uv run --with x pytest -q", "uv run --with x id"),
        ("git diff --exit-code", "git diff --exit-code", "git push"),
        ("rm -rf out/* && make", "rm -rf out/* && make", "rm -rf out/ ../away"),
        ("ls | xargs wc", "ls src | xargs wc", "ls | xargs rm"),
        ('mypy "$PWD"', "mypy src", 'mypy "$(id)"'),
    ],
)
def test_a_checks_program_takes_any_arguments_unless_they_are_another_program(
    rights, check, allowed, refused
):
    rights = replace(rights, checks=[check])
    assert refusal(allowed, rights) == "" and refusal(refused, rights)


def test_the_user_adds_commands_and_the_policy_takes_them_away(rights):
    rights = replace(rights, checks=["npm test"], commands=["go vet *", "npm publish --dry-run"])
    rights = replace(rights, forbidden=["npm publish *", "rm *"])
    asked = ["go vet", "npm publish --dry-run", "npm ci", "go run x", "npm publish", "rm b.txt"]
    assert [one for one in asked if not refusal(one, rights)] == asked[:3]


@pytest.mark.slow
@pytest.mark.fuzz
def test_no_allowed_line_changes_anything_outside_or_in_git(tmp_path):
    programs = ["rm -rf", "mv", "cp -r", "cp -a", "touch", "mkdir -p", "cd", "echo y >", "rmdir"]
    parts = ["src", "out", "linked", "..", ".", "*", "new", "b.txt", "x", "away", "work", ""]
    ran = 0
    for seed in seeds(40):
        chance, top = random.Random(seed), tmp_path / str(seed) / "a" / "b" / "c" / "d"
        rights = lay_out(top)

        def outside(top=top):
            every = [*top.iterdir(), *(top / "away").rglob("*"), *(top / "work/.git").rglob("*")]
            return {path: path.is_file() and path.read_text() for path in every}

        before = outside()
        for _ in range(25):
            line = ""
            for program in chance.choices(programs, k=chance.randint(1, 3)):
                count = 2 if program[:2] in ("mv", "cp") else 1
                paths = [chance.choices(parts, k=chance.randint(1, 2)) for _ in range(count)]
                line += chance.choice([" && ", "; ", " || "]) if line else ""
                line += " ".join([program, *("/".join([".", *path]) for path in paths)])
            if not refusal(line, rights):
                subprocess.run(["bash", "-c", line], cwd=rights.workspace, capture_output=True)
                assert outside() == before, (seed, line)
                ran += 1
    assert ran > 40
