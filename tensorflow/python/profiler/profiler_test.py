import json

import pytest

import tensorflow as tf
from tensorflow.python.profiler import reports

profiler = tf.profiler.experimental


def events_in(logdir):
    (path,) = logdir.glob("plugins/profile/*/*.trace.json")
    return {event["name"]: event for event in json.loads(path.read_text())["traceEvents"]}


def test_ops_inside_a_function_lie_within_their_block(tmp_path):
    multiply = tf.function(lambda x: x @ x)
    x = tf.ones([8, 8])
    multiply(x)
    with profiler.Profile(tmp_path), profiler.Trace("step", step_num=3) as trace:
        multiply(x)
        tf.sort(x)
        trace.set_metadata(loss=0.5)
    events = events_in(tmp_path)
    step, product = events["step"], events["MatMul"]
    assert step["args"] == {"step_num": "3", "loss": "0.5"}
    assert product["args"]["output_bytes"] == 8 * 8 * 4
    assert step["tid"] == product["tid"]
    assert step["ts"] <= product["ts"] <= step["ts"] + step["dur"]
    (table,) = tmp_path.glob("plugins/profile/*/*.ops.txt")
    assert ["MatMul", "1"] in [line.split()[:2] for line in table.read_text().splitlines()]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"host_tracer_level": 1}, {"block"}),
        ({"host_tracer_level": 0, "python_tracer_level": 1}, {"work"}),
        ({"delay_ms": 10**7}, set()),
        ({}, {"block", "Exp"}),
    ],
)
def test_options_choose_what_is_recorded(options, expected, tmp_path):
    def work():
        with profiler.Trace("block"):
            tf.exp(1.0)

    profiler.start(tmp_path, profiler.ProfilerOptions(**options))
    work()
    profiler.stop()
    names = {name.rpartition(".")[2] for name in events_in(tmp_path)}
    assert names & {"block", "work", "Exp"} == expected


def test_only_one_profile_runs_at_a_time(tmp_path):
    profiler.start(tmp_path)
    with pytest.raises(tf.errors.AlreadyExistsError):
        profiler.start(tmp_path)
    profiler.stop(save=False)
    assert not list(tmp_path.iterdir())
    with pytest.raises(tf.errors.UnavailableError):
        profiler.stop()


def test_the_table_charges_nested_time_to_the_inner_op():
    spans = [("While", 1, 0, 10), ("Add", 1, 1, 4), ("Add", 1, 5, 9), ("Exp", 2, 2, 4)]
    ops = [reports.Span("op", op, tid, a * 10**6, b * 10**6, 8, {}) for op, tid, a, b in spans]
    rows = [line.split() for line in reports.op_table(ops, 0).splitlines()[1:]]
    assert [row[:3] for row in rows] == [
        ["Add", "2", "7.000"],
        ["While", "1", "3.000"],
        ["Exp", "1", "2.000"],
    ]
    assert rows[0][-2:] == ["16", "8"]
