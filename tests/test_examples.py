"""Runs each notebook in examples/ as Jupyter would: in a kernel of its own, in an empty folder."""

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

from tests.conftest import ROOT
from tests.systems import WINDOWS


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.ipynb")), ids=lambda path: path.stem)
def test_the_notebook_is_stored_without_outputs_and_runs(path, tmp_path_factory):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    folder = tmp_path_factory.mktemp("book")  # A socket's path must be short.
    sockets = {} if WINDOWS else {"transport": "ipc", "ip": str(folder / "kernel")}  # Windows has only TCP.
    NotebookClient(notebook, config=Config({"KernelManager": sockets})).execute(cwd=folder)
    assert any(cell.get("outputs") for cell in notebook.cells)
