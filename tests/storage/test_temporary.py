import errno
import os
import subprocess
import sys
import tempfile
from unittest import mock

import pytest

from syntactic_w2v import Corpus, export_vectors
from syntactic_w2v.storage import TemporaryFolder, exclusive
from tests.systems import WINDOWS, needs_fork
from tests.vectors.samples import keyed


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


@needs_fork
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


@pytest.mark.parametrize("code", sorted({errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP}))
def test_writes_go_ahead_where_nothing_can_be_locked(tmp_path, code):
    with mock.patch(
        "filelock.BaseFileLock.acquire" if WINDOWS else "fcntl.flock",
        side_effect=OSError(code, os.strerror(code)),
    ):
        Corpus.from_tokens([["otters", "crack", "mussels"]]).save(tmp_path / "otters.corpus")
        export_vectors(keyed(["otters"], [[1]]), tmp_path / "otters.txt")
        unlocked = TemporaryFolder(tmp_path)
    with TemporaryFolder(tmp_path), unlocked:  # Locks are back, and a live folder has none.
        assert unlocked.path.is_dir()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["otters.corpus", "otters.txt"]
    assert Corpus.load(tmp_path / "otters.corpus").n_words == 3
