import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from syntactic_w2v.cluster import DaskExecutor
from syntactic_w2v.datasets import make_treebank
from tests.conftest import ROOT
from tests.corpus.parsing.conftest import make_pipeline, model_cache, pipeline, stanza_dir  # noqa: F401
from tests.corpus.parsing.views import wait_until


@pytest.fixture(scope="module")
def shared_executor():
    with DaskExecutor("local", workers=2) as executor:
        yield executor


@pytest.fixture
def executor(shared_executor):
    """Two worker processes of one thread, both up again after any earlier test's killing."""
    shared_executor.client.wait_for_workers(2, timeout=120)
    return shared_executor


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    """The path of a saved corpus."""
    path = tmp_path_factory.mktemp("treebank") / "corpus"
    make_treebank(400).save(path)
    return path


@contextmanager
def joined_worker(client, folder, *options, prefix=()):
    """A worker started as on another machine. Packages in `folder` hide the installed ones."""
    command = [*prefix, sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address]
    command += ["--name", "guest", "--no-nanny", "--nthreads", "1", *options]
    command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def is_there():
        return any(each["name"] == "guest" for each in client.scheduler_info()["workers"].values())

    with subprocess.Popen(command, cwd=folder, env={**os.environ, "PYTHONPATH": str(ROOT)}) as worker:
        try:
            wait_until(lambda: is_there() or worker.poll() is not None)
            assert worker.poll() is None
            yield worker
        finally:
            worker.kill()
    wait_until(lambda: not is_there())
