import subprocess

from termdeck.ui.views.plans.patches import files_of


def test_a_patch_is_split_by_file_whatever_the_names(tmp_path):
    def git(*words):
        settings = ("-c", "user.name=a", "-c", "user.email=a@example.com")
        done = subprocess.run(["git", *settings, *words], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    git("init")
    for name in ("gone b", "kept", "old"):
        (tmp_path / name).write_text(f"{name}\n")
    git("add", ".")
    git("commit", "-m", "Begin")
    (tmp_path / "gone b").unlink()
    (tmp_path / "old").rename(tmp_path / "new")
    (tmp_path / "kept").write_text("diff --git a/x b/x\n++ b/x\n")
    (tmp_path / "é b.bin").write_bytes(b"\0\1")
    (tmp_path / 'ü\t"a\\101"').write_text("text\n")
    (tmp_path / 'ü"').write_bytes(b"\0")
    git("add", ".")
    files = files_of(git("diff", "--cached", "--binary", "-M"))
    assert [(one.path, one.status) for one in files] == [
        ("gone b", "deleted"),
        ("kept", "modified"),
        ("new", "renamed"),
        ("é b.bin", "created"),
        ('ü\t"a\\101"', "created"),
        ('ü"', "created"),
    ]
    assert (files[1].added, files[1].removed) == (2, 1)
    assert files[3].patch().endswith("Binary files differ\n")
