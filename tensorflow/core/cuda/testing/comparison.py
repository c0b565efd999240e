"""Running the same code on a GPU and on the CPU."""

import contextlib
import os
import subprocess
import sys

import numpy as np

import tensorflow as tf
from tensorflow.python.testing.op_table import widened

TOLERANCES = {"float16": 1e-2, "bfloat16": 6e-2, "float32": 1e-4, "complex64": 1e-4}


@contextlib.contextmanager
def only_on_gpu():
    """Makes an eager op that would fall back to the CPU an error."""
    tf.config.set_soft_device_placement(False)
    try:
        with tf.device("GPU:0"):
            yield
    finally:
        tf.config.set_soft_device_placement(True)


def in_gpu_memory(array):
    """Unlike a constant, which stays on the host if it is small."""
    tensor = tf.constant(array)
    return tf.Variable(tensor).value() if tensor.dtype != tf.string else tensor


def assert_close(got, want, tolerance=None):
    """Compares two structures of tensors, relative to each one's largest finite magnitude."""
    for a, b in zip(tf.nest.flatten(got), tf.nest.flatten(want), strict=True):
        if a is None or b is None:
            assert a is b
            continue
        a, b = tf.convert_to_tensor(a), tf.convert_to_tensor(b)
        assert (a.dtype, a.shape) == (b.dtype, b.shape)
        if b.dtype.is_floating or b.dtype.is_complex:
            allowed = tolerance or TOLERANCES.get(b.dtype.name, 1e-10)
            a, b = (widened(np.asarray(x)) for x in (a, b))
            scale = np.abs(b[np.isfinite(b)]).max(initial=1e-2)
            np.testing.assert_allclose(a, b, allowed, allowed * scale)
        else:
            np.testing.assert_array_equal(a, b)


def with_gradients(function):
    """Extends a function's results by their gradients, for weights that differ by position."""

    def extended(*tensors):
        sources = [x for x in tensors if x.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            results = tf.nest.flatten(function(*tensors))
        targets = [x for x in results if isinstance(x, tf.Tensor) and x.dtype.is_floating]
        if not targets or not sources:
            return results
        seeds = [tf.constant(np.resize([1, -0.5, 2], x.shape), x.dtype) for x in targets]
        return results, tape.gradient(targets, sources, seeds)

    return extended


def run_python(*arguments, **variables):
    """Returns the finished process, which could import what this one can."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **variables}
    result = subprocess.run(
        [sys.executable, "-P", *arguments], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result
