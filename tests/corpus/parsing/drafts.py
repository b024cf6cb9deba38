import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_directory(folder):
    """Yield an empty folder that becomes `folder` on success, so that no half-trained model is cached."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch) / "draft").mkdir()
        yield draft
        draft.rename(folder)
