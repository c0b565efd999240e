"""TensorBoard's own code reads what is written, and gives the expected layouts."""

import io
import subprocess
import sys
import wave

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.audio import metadata as audio_metadata
from tensorboard.plugins.histogram.summary_v2 import histogram_pb
from tensorboard.util.tensor_util import make_ndarray

import tensorflow as tf
from tensorflow.python.testing.recorded import recorded_test

test_recorded = recorded_test(__file__, "events")

summary = tf.summary


def read(logdir):
    return EventAccumulator(str(logdir)).Reload()


def series(logdir, tag):
    return {e.step: make_ndarray(e.tensor_proto).tolist() for e in read(logdir).Tensors(tag)}


@pytest.fixture(params=["eager", "traced"])
def run(request, tmp_path):
    def run_with_writer(work):
        with summary.create_file_writer(tmp_path).as_default(step=5):
            return work() if request.param == "eager" else tf.function(work)()

    return run_with_writer


def test_scalars_and_text(run, tmp_path):
    def work():
        with tf.name_scope("train"):
            summary.text("a note", ["*x*", "y"])
            return summary.scalar("loss", 2, step=1, description="Lower is better.")

    assert run(work)
    assert series(tmp_path, "train/loss") == {1: 2.0}
    assert series(tmp_path, "train/a note") == {5: [b"*x*", b"y"]}
    metadata = read(tmp_path).SummaryMetadata("train/loss")
    assert metadata.plugin_data.plugin_name == "scalars"
    assert metadata.summary_description == "Lower is better."


@pytest.mark.parametrize("buckets", [None, 3, 0])
@pytest.mark.parametrize("data", [[], [2.0, 2.0], [0.0, 1.0, 1.5, 7.0, -3.0]])
def test_histograms_leave_out_what_is_not_finite(data, buckets, run, tmp_path):
    run(lambda: summary.histogram("h", [*data, np.nan, np.inf], buckets=buckets))
    expected = make_ndarray(histogram_pb("h", data, buckets).value[0].tensor)
    np.testing.assert_allclose(np.reshape(series(tmp_path, "h")[5], [-1, 3]), expected, atol=1e-12)


def test_images(run, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 2, 4, 3), np.uint8)
    run(lambda: summary.image("i", pixels / 255, max_outputs=2))
    width, height, *files = series(tmp_path, "i")[5]
    assert (width, height) == (b"4", b"2")
    np.testing.assert_array_equal([Image.open(io.BytesIO(file)) for file in files], pixels[:2])


def test_audio(run, tmp_path):
    run(lambda: summary.audio("a", tf.fill([4, 10, 2], 0.5), 8000))
    files = series(tmp_path, "a")[5]
    assert len(files) == 3
    with wave.open(io.BytesIO(files[0])) as clip:
        assert (clip.getframerate(), clip.getnchannels(), clip.getnframes()) == (8000, 2, 10)
    content = read(tmp_path).SummaryMetadata("a").plugin_data.content
    assert audio_metadata.parse_plugin_metadata(content).encoding == audio_metadata.Encoding.WAV


def test_raw_messages_and_tensors(run, tmp_path):
    values = [{"tag": tag, "simple_value": 1.5} for tag in "ab"]
    parts = [tf.compat.v1.Summary(value=[value]).SerializeToString() for value in values]

    def work():
        summary.experimental.write_raw_pb(parts)
        with summary.experimental.summary_scope("c d") as (tag, scope):
            assert scope == "cd/"
            summary.write(tag, lambda: [[1, 2]])

    run(work)
    assert [series(tmp_path, tag)[5] for tag in ("a", "b", "c d")] == [1.5, 1.5, [[1, 2]]]


def test_a_function_follows_a_step_variable_and_a_condition(tmp_path):
    step = tf.Variable(0, dtype=tf.int64)
    writer = summary.create_file_writer(tmp_path)

    @tf.function
    def work():
        with writer.as_default(step), summary.record_if(lambda: step % 2 == 0):
            wrote = summary.scalar("x", step * 10)
        step.assign_add(1)
        return wrote

    assert [bool(work()) for _ in range(3)] == [True, False, True]
    assert series(tmp_path, "x") == {0: 0, 2: 20}


def test_defaults_and_closing(tmp_path):
    with summary.create_noop_writer().as_default():
        assert not summary.should_record_summaries()
        assert not summary.scalar("x", 1)
    writer = summary.create_file_writer(tmp_path, max_queue=1, filename_suffix=".mine")
    with writer.as_default():
        assert summary.should_record_summaries()
        with pytest.raises(ValueError, match="No step set"):
            summary.scalar("x", 1)
        summary.experimental.set_step(7)
        assert summary.experimental.get_step() == 7
        summary.scalar("x", 1)
        summary.experimental.set_step(None)
        assert not read(tmp_path).Tags()["tensors"]
        summary.flush()
        assert series(tmp_path, "x") == {7: 1}
        writer.close()
        with pytest.raises(tf.errors.NotFoundError):
            summary.scalar("x", 1, step=8)
    with pytest.raises(RuntimeError, match="closed"):
        writer.set_as_default()
    assert [path.suffix for path in tmp_path.iterdir()] == [".mine"]


def test_graphs(tmp_path):
    double = tf.function(lambda x: tf.sin(x) * 2)
    x = tf.constant(1.0)
    double(x), double(x)
    with summary.create_file_writer(tmp_path).as_default():
        assert summary.graph(double.get_concrete_function(x).graph)
        summary.trace_on(profiler=True, profiler_outdir=tmp_path)
        double(x)
        summary.trace_export("calls", 0)
        summary.trace_on()
        summary.trace_off()
        with pytest.raises(ValueError, match="Must enable trace"):
            summary.trace_export("calls", 1)
    (traced,) = tf.compat.v1.RunMetadata.FromString(series(tmp_path, "calls")[0][0]).function_graphs
    for graph in (read(tmp_path).Graph(), traced.pre_optimization_graph):
        assert "Sin" in [node.op for node in graph.node]
    assert list(tmp_path.glob("plugins/profile/*/*.trace.json"))


def test_queued_summaries_are_written_at_exit(tmp_path):
    program = """if True:
        import sys
        import tensorflow as tf
        tf.summary.create_file_writer(sys.argv[1]).set_as_default(3)
        tf.summary.scalar("x", 4)
        assert "tensorboard" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
    assert series(tmp_path, "x") == {3: 4}
