import os
import subprocess
import sys
import tempfile

import pytest

from syntactic_w2v.storage import TemporaryFolder, exclusive


@pytest.fixture
def system_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return tmp_path


def test_the_next_folder_removes_a_killed_process_folder_and_no_other(system_folder):
    alive = TemporaryFolder()
    (system_folder / "syntactic-w2v-of-the-user").mkdir()
    before = set(system_folder.iterdir())
    script = "import os, syntactic_w2v.storage as s; kept = s.TemporaryFolder(); os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", script], check=False)
    assert len(set(system_folder.iterdir()) - before) == 1
    with TemporaryFolder():
        pass
    assert set(system_folder.iterdir()) == before
    assert alive.path.is_dir()


def test_a_forked_child_neither_removes_nor_unlocks_its_parents_folder(system_folder):
    folder = TemporaryFolder()
    if (child := os.fork()) == 0:
        folder.remove()
        os._exit(0)
    os.waitpid(child, 0)
    TemporaryFolder()
    assert folder.path.is_dir()
    del folder
    assert not list(system_folder.iterdir())


def test_a_lock_has_one_holder_and_leaves_no_file(tmp_path):
    with exclusive(tmp_path / "lock", "busy"):
        for _ in range(2):
            with pytest.raises(FileExistsError, match="busy"), exclusive(tmp_path / "lock", "busy"):
                pass
    assert not list(tmp_path.iterdir())
