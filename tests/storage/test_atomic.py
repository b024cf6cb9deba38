import errno
import os
import stat
import subprocess
import sys

import pytest

from syntactic_w2v.storage import atomic_path, check_writable
from tests.systems import KILLED, WINDOWS, needs_fifo, needs_links


def write(path, text):
    with atomic_path(path) as draft:
        draft.write_text(text)


def test_the_old_file_stays_until_the_new_one_is_whole(tmp_path):
    path = tmp_path / "new" / "folders" / "file.txt.gz"
    write(path, "old")
    path.chmod(0o640)
    mode = path.stat().st_mode
    with atomic_path(path) as draft:
        draft.write_text("new")
        assert (path.read_text(), draft.suffixes[-2:]) == ("old", [".txt", ".gz"])
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path, error):
    write(tmp_path / "file", "old")
    with pytest.raises(error), atomic_path(tmp_path / "file") as draft:  # noqa: PT012
        draft.write_text("half")
        raise error
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_kill_leaves_the_old_file_and_a_private_draft_that_the_next_write_removes(tmp_path):
    longest = "x" * (257 - len(str(tmp_path)) if WINDOWS else 250)
    path, neighbour = tmp_path / f"a{longest}", tmp_path / f"b{longest}"
    write(path, "old")
    script = """
import os, sys
from syntactic_w2v.storage import atomic_path
with atomic_path(sys.argv[1]) as draft:
    draft.write_text("half")
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == KILLED
    (draft,) = tmp_path.glob(".draft-*")
    assert path.read_text() == "old"
    assert WINDOWS or stat.S_IMODE(draft.stat().st_mode) == 0o700
    write(neighbour, "new")
    assert sorted(tmp_path.iterdir()) == [path, neighbour]


def test_a_write_leaves_a_live_writers_draft(tmp_path):
    with atomic_path(tmp_path / "file") as draft:
        draft.write_text("slow")
        write(tmp_path / "file", "quick")
    assert (tmp_path / "file").read_text() == "slow"


def test_a_write_protected_file_stays(tmp_path):
    write(tmp_path / "file", "old")
    (tmp_path / "file").chmod(0o444)
    with pytest.raises(PermissionError, match="file is write-protected"):
        write(tmp_path / "file", "new")
    assert (tmp_path / "file").read_text() == "old"


def test_a_full_disk_names_the_file(tmp_path):
    with (
        pytest.raises(OSError, match=r"No space.*[/\\]vectors\.txt") as caught,
        atomic_path(tmp_path / "vectors.txt"),
    ):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.errno == errno.ENOSPC


@pytest.mark.skipif(sys.platform != "linux", reason="this system has no device that is always full")
def test_a_full_device_is_named():
    with pytest.raises(OSError, match="/dev/full"):
        write("/dev/full", "text")


@needs_links
def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    write(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == "text"


@needs_fifo
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write(tmp_path / "pipe", "text")
    assert (os.read(reader, 9), (tmp_path / "pipe").is_fifo()) == (b"text", True)
    os.close(reader)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("USERPROFILE" if WINDOWS else "HOME", str(tmp_path))
    write("~/file", "text")
    assert (tmp_path / "file").read_text() == "text"


def test_what_cannot_be_written_is_named(tmp_path):
    write(tmp_path / "file", "text")
    for path, message in (
        (tmp_path, "is a folder"),
        (tmp_path / "file" / "below", "is not a folder"),
        ("s3://a/b", "URL"),
    ):
        with pytest.raises((OSError, ValueError), match=message):
            check_writable(path)
