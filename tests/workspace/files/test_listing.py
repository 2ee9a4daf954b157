import shutil
import subprocess

from termdeck.workspace.files.listing import all_files


def test_a_plain_folders_ignore_files_hold_without_ripgrep(tmp_path, monkeypatch):
    root, programs = tmp_path / "plain", tmp_path / "bin"
    for name in ("a", "a.log", "build/a", "inner/b"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / ".gitignore").write_text("build/\n*.log\n")
    subprocess.run(["git", "init", "-q", root / "inner"], check=True)
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    assert sorted(all_files(root)) == [".gitignore", "a", "inner/b"]
    assert not (root / ".git").exists()
