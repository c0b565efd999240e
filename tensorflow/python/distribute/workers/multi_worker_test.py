"""Real MPI jobs on this machine."""

import json
import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf

PROGRAMS = Path(__file__).with_name("testdata") / "programs.py"
run_here = runpy.run_path(str(PROGRAMS))["run"]


def mpi_folder():
    return Path(Path(os.environ["MPI_FOLDER_FILE"]).read_text())


def mpi_variables():
    mpi = mpi_folder()
    packages = map(str, mpi.glob("lib/python*/site-packages"))
    return os.environ | {
        "PATH": f"{mpi / 'bin'}:{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join([*sys.path, *packages]),
        "MPI4PY_LIBMPI": str(mpi / "lib" / "libmpi.so.12"),
        "TF_NUM_INTRAOP_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "UCX_NET_DEVICES": "lo",
    }


def finish(*commands):
    """Runs pairs of a command and more variables at once. Returns their statuses and output."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    variables = mpi_variables()
    processes = [subprocess.Popen(line, env=variables | more, **options) for line, more in commands]
    try:
        outputs = [process.communicate(timeout=200)[0] for process in processes]
    finally:
        for process in processes:
            process.terminate()
    return [process.returncode for process in processes], "".join(outputs)


def launch(count, *arguments):
    launcher = [mpi_folder() / "bin" / "mpiexec", "-localhost", "127.0.0.1", "-n", str(count)]
    return finish(([*launcher, sys.executable, PROGRAMS, *arguments], {}))


def start_separately(count, *arguments, present=None, **variables):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        addresses = [f"127.0.0.1:{probe.getsockname()[1]}"] * count

    def worker(index):
        config = {"cluster": {"worker": addresses}, "task": {"type": "worker", "index": index}}
        return [sys.executable, PROGRAMS, *arguments], {"TF_CONFIG": json.dumps(config)} | variables

    return finish(*map(worker, present or reversed(range(count))))


def results(folder, count, outcome):
    statuses, output = outcome
    assert not any(statuses) and "PMI" not in output, output
    return [json.loads((folder / f"{index}.json").read_text()) for index in range(count)]


def assert_same_weights(found, expected):
    assert all(each["weights"] == found[0]["weights"] for each in found)
    for actual, wanted in zip(found[0]["weights"], expected["weights"], strict=True):
        np.testing.assert_allclose(actual, wanted, atol=2e-6)


def alone(name, folder):
    return run_here(name, tf.distribute.get_strategy(), folder)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return {name: alone(name, tmp_path_factory.mktemp(name)) for name in ("custom_loop", "fit")}


@pytest.fixture(scope="module")
def job_of_three(tmp_path_factory):
    """It takes over a `fit` of two workers, one of which is killed in the second epoch."""
    folder = tmp_path_factory.mktemp("three")
    statuses, output = launch(2, "fit", folder, "1")
    assert statuses != [0] and "Killed" in output, output
    return folder, results(folder, 3, launch(3, "collectives,custom_loop,fit", folder))


def test_collectives(job_of_three):
    found = [each["collectives"] for each in job_of_three[1]]
    for index, each in enumerate(found):
        assert each["chief"] == (index == 0)
        assert each["eager"] == each["traced"] == [14, 6 * (index + 1), 6, 6, 1000]
        assert (each["variables"], each["gathered"]) == (["from 0", 7, 2], [1, 2, 3])


def test_data_is_sharded(job_of_three):
    def column(key):
        return [each["collectives"][key] for each in job_of_three[1]]

    assert column("data") == [[[0, 1], [6]], [[2, 3], [7]], [[4, 5], []]]
    assert column("off") == [[[0], [1], [2]]] * 3
    assert column("uneven") == [[[], []], [[0], []], [[0], [1]]]
    for (listed, shuffled), wanted in zip(column("files"), [[0, 1, 30, 31], [10, 11], [20, 21]]):
        assert listed == sorted(shuffled) == wanted


@pytest.mark.parametrize("name", ["custom_loop", "fit"])
def test_three_workers_train_as_one_process(job_of_three, unbroken, name):
    assert_same_weights([each[name] for each in job_of_three[1]], unbroken[name])


def test_buckets_start_during_the_backward_pass(job_of_three):
    steps = job_of_three[1][0]["custom_loop"]["plan"].splitlines()
    products = [number for number, step in enumerate(steps) if "MatMul" in step]
    calls = [number for number, step in enumerate(steps) if "PyFunc" in step]
    assert products[0] < calls[0] < calls[1] < products[-1] < calls[-1]


def test_the_workers_checkpoint_restores_without_a_strategy(job_of_three, unbroken):
    restored = alone("custom_loop", job_of_three[0])
    assert (restored["first"], restored["seen"]) == (3, 3 * 49)
    assert_same_weights([restored], unbroken["custom_loop"])


def test_a_killed_loop_resumes_on_another_number_of_workers(tmp_path, unbroken):
    statuses, output = start_separately(3, "custom_loop", tmp_path, "2")
    assert statuses == [1, -9, 1] and output.count("UnavailableError") >= 2, output
    found = results(tmp_path, 2, start_separately(2, "custom_loop", tmp_path))
    assert [(x["custom_loop"]["first"], x["custom_loop"]["seen"]) for x in found] == [(2, 147)] * 2
    assert_same_weights([each["custom_loop"] for each in found], unbroken["custom_loop"])


def test_a_killed_fit_resumes_from_its_backup(job_of_three, unbroken):
    folder, found = job_of_three
    for each in found:
        np.testing.assert_allclose(each["fit"]["losses"], unbroken["fit"]["losses"][1:], rtol=1e-5)
    assert not (folder / "backup").exists()


def test_an_exception_in_one_worker_reaches_the_others(tmp_path):
    statuses, output = start_separately(2, "failing", tmp_path)
    assert statuses == [1, 1] and "ZeroDivisionError" in output, output
    assert "UnavailableError" in output


def test_collectives_that_do_not_match_fail_at_once(tmp_path):
    first, second = (x["mismatch"] for x in results(tmp_path, 2, launch(2, "mismatch", tmp_path)))
    for differing, equal, *_ in (first, second):
        assert differing.startswith("InvalidArgumentError") and equal == "2.0"
        assert "float32[1000]" in differing and "float32[1001]" in differing
    assert first[2].startswith("UnavailableError") and "[1] are at the end of the" in first[2]


def test_a_stuck_worker_ends_the_job_after_the_timeout(tmp_path):
    statuses, output = launch(2, "stuck", tmp_path)
    assert statuses != [0] and "DeadlineExceededError" in output and "0.3 s" in output, output


@pytest.mark.parametrize("index", [0, 1])
def test_a_worker_never_trains_alone(tmp_path, index):
    statuses, output = start_separately(2, "custom_loop", tmp_path, present=[index], TIMEOUT="1")
    assert statuses == [1] and "DeadlineExceededError" in output, output
    assert "mpiexec -n 2 python" in output


def test_without_mpi_the_error_says_what_to_run(monkeypatch):
    config = {"cluster": {"worker": ["127.0.0.1:1"] * 2}, "task": {"type": "worker", "index": 1}}
    monkeypatch.setenv("TF_CONFIG", json.dumps(config))
    with pytest.raises(RuntimeError, match=r"rillflow\[mpi\].*mpiexec -n 2"):
        tf.distribute.MultiWorkerMirroredStrategy()


def test_a_lone_process_is_the_only_worker_and_opens_no_socket():
    def sockets():
        return [path for path in Path("/proc/self/fd").iterdir() if path.is_socket()]

    before, strategy = sockets(), tf.distribute.MultiWorkerMirroredStrategy()
    assert strategy.num_replicas_in_sync == 1 and strategy.cluster_resolver.is_chief
    assert float(strategy.reduce("SUM", strategy.run(lambda: tf.constant(2.0)), None)) == 2
    assert sockets() == before
