"""`DaskExecutor` on a scheduler whose workers come and go."""

import os
import socket
import time
from concurrent.futures import wait

import dask
import distributed
import pytest

from syntactic_w2v.cluster import DaskExecutor
from syntactic_w2v.tasks import Needs, run_tasks, threads_per_task
from tests.cluster.conftest import joined_worker
from tests.corpus.parsing.views import wait_until
from tests.systems import KILL

GB = 10**9
LARGE = ["--nthreads", "4", "--memory-limit", "10GB"]


def empty_cluster(**options):
    return distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", **options)


@pytest.fixture(scope="module")
def cluster():
    with empty_cluster(scheduler_kwargs={"allowed_failures": 0}) as cluster:
        yield cluster


@pytest.fixture
def executor(cluster):
    with DaskExecutor(cluster) as executor:
        yield executor


def most_at_once(executor, folder, needs, expected):
    """Each of 5 tasks waits until `expected` have begun, and then counts those that are running."""

    def task(number):
        (folder / f"begun-{number}").touch()
        (mark := folder / f"running-{number}").touch()
        while len(list(folder.glob("begun-*"))) < expected:
            time.sleep(0.005)
        seen = [time.sleep(0.01) or len(list(folder.glob("running-*"))) for _ in range(8)]
        mark.unlink()
        return max(seen)

    folder.mkdir()
    return max(
        n for _, n in run_tasks(task, range(5), executor=executor, folder=folder, needs=lambda _: needs)
    )


def test_tasks_keep_within_a_workers_threads_and_memory(executor, tmp_path):
    with joined_worker(executor.client, tmp_path, *LARGE):
        assert [threads_per_task(executor, wanted) for wanted in (None, 3, 9)] == [4, 3, 4]
        assert most_at_once(executor, tmp_path / "a", Needs(1, 0), 4) == 4
        assert most_at_once(executor, tmp_path / "b", Needs(2, 0), 2) == 2
        assert most_at_once(executor, tmp_path / "c", Needs(1, 5 * GB), 1) == 1
        with pytest.raises(ValueError, match="needs about 9 GB, and no worker can give over 8 GB"):
            executor.submit_needing(Needs(1, 9 * GB), int)
        with pytest.raises(ValueError, match="needs 5 threads"):
            executor.submit_needing(Needs(5, 0), int)


def test_work_waits_for_the_next_worker_when_the_last_one_dies(executor, tmp_path):
    with joined_worker(executor.client, tmp_path, *LARGE):
        executor.submit_needing(Needs(), int).result()
        fatal = executor.submit(lambda: os.kill(os.getpid(), KILL))
        with pytest.raises(ChildProcessError, match="perhaps for want of memory"):
            fatal.result(120)
    # As a task is left when a batch job runs out of time.
    waiting = executor._submit(os.getpid, resources={"syntactic-w2v-threads": 4})
    wait_until(
        lambda: executor.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.unrunnable))
    )
    with joined_worker(executor.client, tmp_path, *LARGE) as worker:
        assert waiting.result(20) == worker.pid


def test_an_adaptive_cluster_is_woken_and_the_wait_is_announced(tmp_path):
    with empty_cluster(threads_per_worker=3, worker_dashboard_address="127.0.0.1:0") as cluster:
        cluster.adapt(maximum=1, interval="20ms", wait_count=10_000)
        with DaskExecutor(cluster) as executor, pytest.warns(UserWarning, match="no worker yet"):
            assert threads_per_task(executor, None) == 3


def test_a_users_client_is_left_running_without_the_cancelled_tasks(cluster):
    with distributed.Client(cluster, set_as_default=False) as client:
        executor = DaskExecutor(client)
        future = executor.submit(int)
        wait_until(lambda: cluster.scheduler.tasks)
        executor.shutdown(cancel_futures=True)
        assert wait([future], 20).done == {future}
        wait_until(lambda: not cluster.scheduler.tasks)
        assert client.status == "running"
        with pytest.raises(RuntimeError, match="shut down"):
            executor.submit(int)


def test_a_bare_client_is_refused_with_the_remedy(executor, tmp_path):
    with pytest.raises(TypeError, match=r"pass syntactic_w2v\.cluster\.DaskExecutor"):
        list(run_tasks(abs, [1], executor=executor.client, folder=tmp_path))


def test_a_scheduler_that_stops_is_an_error_and_not_a_hang():
    with dask.config.set({"distributed.comm.timeouts.connect": "1s"}), empty_cluster() as cluster:
        executor = DaskExecutor(cluster.scheduler_address)
        future = executor.submit(int)
        wait_until(lambda: cluster.scheduler.tasks)
    with executor, pytest.raises(ConnectionError, match="scheduler has stopped"):
        future.result(60)


def test_an_address_where_no_scheduler_listens():
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "100ms"}):
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="Cannot reach a Dask scheduler at 'tcp://127"):
            DaskExecutor(f"tcp://127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize(("scheduler", "workers"), [(8786, None), ("local", 0), ("tcp://127.0.0.1:0", 2)])
def test_bad_arguments(scheduler, workers):
    with pytest.raises((TypeError, ValueError), match=r"scheduler must be|workers must be|leave it out"):
        DaskExecutor(scheduler, workers=workers)
