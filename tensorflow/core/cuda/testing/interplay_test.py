"""The parts of the library that are the host's, when they are given a GPU's tensors."""

import pickle

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.core.cuda.testing import stand_in
from tensorflow.core.cuda.testing.comparison import assert_close, in_gpu_memory
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.testing.op_table import floats

X = floats(4, 3)


def saved_model(x, folder):
    module = tf.Module()
    module.weights = tf.Variable(x)
    module.call = tf.function(lambda y: module.weights * y + x, [tf.TensorSpec([3])])
    tf.saved_model.save(module, str(folder))
    frozen = convert_variables_to_constants_v2(module.call.get_concrete_function())
    return tf.saved_model.load(str(folder)).call(x[0]), frozen(x[1])


def pipeline(x, _):
    scale = tf.Variable(x[0])
    rows = tf.data.Dataset.from_tensor_slices(x).map(lambda row: row * scale + x[1])
    generated = tf.data.Dataset.from_generator(lambda: x * 2, output_signature=tf.TensorSpec([3]))
    return list(rows.batch(2).prefetch(1)), generated.reduce(x[0], tf.add)


def callbacks(x, _):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.function(lambda x: tf.py_function(tf.square, [x * 2], x.dtype))(x)
    return y, tape.gradient(y, x)


def transforms(x, _):
    with tf.autodiff.ForwardAccumulator(x, x) as forward, tf.GradientTape() as tape:
        tape.watch(x)
        y = x ** x[0, 0] ** 0 * x
    return forward.jvp(y), tape.jacobian(y, x), tf.vectorized_map(tf.reduce_sum, x)


def sizes_on_the_gpu(x, _):
    count = in_gpu_memory(np.int32(2))
    sizes = tf.stack([count, count * 3])
    return (
        tf.reshape(x, sizes),
        tf.zeros(sizes),
        x[:count, count],
        tf.get_static_value(sizes),
        tf.function(
            lambda n: tf.while_loop(lambda i, y: i < n, lambda i, y: (i + 1, y * 2), (0, x))
        )(count),
    )


def composites(x, _):
    ragged = tf.ragged.boolean_mask(x, x > 0)
    return tf.reduce_sum(ragged, 1), tf.sparse.sparse_dense_matmul(tf.sparse.from_dense(x), x[:3])


def serialization(x, _):
    return (
        tf.io.parse_tensor(tf.io.serialize_tensor(x), x.dtype),
        tf.make_ndarray(tf.make_tensor_proto(x)),
        pickle.loads(pickle.dumps(x)),
        tf.strings.format("{}", x),
    )


def generator(x, _):
    source = tf.random.Generator.from_seed(5)
    draw = tf.function(lambda: source.normal(x.shape))
    return [draw() for _ in range(3)], source.state


def asynchronous(x, _):
    with tf.experimental.async_scope():
        return tf.cumsum(x * 2) + x


def session(x, _):
    with tf.Graph().as_default(), tf.compat.v1.Session() as runner:
        weights = tf.compat.v1.Variable(X)
        fed = tf.compat.v1.placeholder(tf.float32)
        runner.run(weights.initializer)
        return runner.run(weights * fed, {fed: X})


@pytest.mark.parametrize(
    "program",
    [
        saved_model,
        pipeline,
        callbacks,
        transforms,
        sizes_on_the_gpu,
        composites,
        serialization,
        generator,
        asynchronous,
        session,
    ],
)
def test_program(program, tmp_path):
    with tf.device("CPU:0"):
        want = program(tf.constant(X), tmp_path / "cpu")
    assert_close(program(tf.constant(X), tmp_path / "gpu"), want)


def test_a_mirrored_strategy_keeps_its_replicas_on_their_gpus():
    strategy = tf.distribute.MirroredStrategy(["GPU:0", "GPU:1"])
    with strategy.scope():
        weights = tf.Variable(X)

    def replica():
        context = tf.distribute.get_replica_context()
        scale = tf.cast(context.replica_id_in_sync_group + 1, tf.float32)
        return context.all_reduce("sum", weights * scale)

    step = tf.function(lambda: strategy.experimental_local_results(strategy.run(replica)))
    assert_close(step(), (3 * X, 3 * X))
    assert [total.device[-5:] for total in step()] == ["GPU:0", "GPU:1"]
    assert stand_in.counted(step, "all_reductions") in (None, [1])
