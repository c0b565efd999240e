"""The ops that exist for GPUs' sake, which run on any device."""

import numpy as np
import pytest
from scipy.special import expit

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

GATES = {"lstm": 4, "gru": 3, "rnn_tanh": 1, "rnn_relu": 1}
LENGTHS = [3, 1]


def step(mode, fed, own, hidden, cell):
    if mode == "lstm":
        entry, forget, candidate, output = np.split(fed + own, 4)
        cell = expit(forget) * cell + expit(entry) * np.tanh(candidate)
        return expit(output) * np.tanh(cell), cell
    if mode == "gru":
        reset, update, _ = np.split(expit(fed + own), 3)
        candidate = np.tanh(np.split(fed, 3)[2] + reset * np.split(own, 3)[2])
        return (1 - update) * candidate + update * hidden, cell
    return (np.tanh(fed + own) if mode == "rnn_tanh" else np.maximum(fed + own, 0)), cell


def reference(mode, directions, x, hidden, cell, parameters):
    hidden, cell, units = hidden.copy(), cell.copy(), hidden.shape[2]
    height = GATES[mode] * units
    biases = parameters[-2 * len(hidden) * height :].reshape(-1, 2, height)
    for first in range(0, len(hidden), directions):
        outputs = np.zeros((*x.shape[:2], directions, units))
        for side in range(directions):
            weights, recurrent, parameters = np.split(
                parameters, np.cumsum([height * x.shape[2], height * units])
            )
            state = first + side
            for row, length in enumerate(LENGTHS):
                for t in range(length)[:: -1 if side else 1]:
                    fed = weights.reshape(height, -1) @ x[t, row] + biases[state, 0]
                    own = recurrent.reshape(height, -1) @ hidden[state, row] + biases[state, 1]
                    after = step(mode, fed, own, hidden[state, row], cell[state, row])
                    outputs[t, row, side] = after[0]
                    hidden[state, row], cell[state, row] = after
        x = outputs.reshape(*x.shape[:2], -1)
    return [x, hidden, cell][: 3 if mode == "lstm" else 2]


def recurrent_case(mode, layers=1, directions=1, time_major=True, gradients=1):
    def swap(x):
        return x if time_major else tf.transpose(x, [1, 0, 2])

    def layer(x, hidden, cell, parameters):
        results = tf.raw_ops.CudnnRNNV3(
            input=swap(x),
            input_h=swap(hidden),
            input_c=swap(cell),
            params=parameters,
            sequence_lengths=LENGTHS,
            rnn_mode=mode,
            direction=["unidirectional", "bidirectional"][directions - 1],
            time_major=time_major,
        )
        return [swap(result) for result in results[: 3 if mode == "lstm" else 2]]

    widths = [3] + [2 * directions] * (layers - 1)
    count = sum(directions * GATES[mode] * 2 * (width + 2 + 2) for width in widths)
    states = [floats(layers * directions, 2, 2) for _ in range(2)]
    return Case(
        layer,
        lambda *arrays: reference(mode, directions, *arrays),
        floats(3, 2, 3),
        *states,
        floats(count, low=-0.5, high=0.5),
        gradients=gradients,
        needs="shape",
        name=mode,
    )


test_recurrent_layers = table_test(
    [
        recurrent_case("lstm", time_major=False),
        recurrent_case("gru", layers=2, directions=2),
        recurrent_case("rnn_tanh", gradients=2),
        recurrent_case("rnn_relu"),
    ]
)


def test_the_number_of_steps_may_be_unknown_while_tracing():
    case = recurrent_case("lstm")

    def gradient(*inputs):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            output = case(*inputs)[0]
        return tape.gradient(output, inputs)

    inputs = [tf.constant(array) for array in case.arrays]
    traced = tf.function(gradient, [tf.TensorSpec([None] * x.ndim) for x in inputs])
    for got, want in zip(traced(*inputs), gradient(*inputs)):
        np.testing.assert_allclose(got, want, 1e-5, 1e-6)


def test_bad_and_unsupported_layers_are_refused():
    state = tf.zeros([1, 2, 2])
    given = {"input": state, "input_h": state, "input_c": state, "sequence_lengths": [1, 1]}
    with pytest.raises(tf.errors.InvalidArgumentError, match="params must have 48 elements"):
        tf.raw_ops.CudnnRNNV3(**given, params=tf.zeros([47]))
    with pytest.raises(tf.errors.UnimplementedError, match="projections"):
        tf.raw_ops.CudnnRNNV3(**given, params=tf.zeros([48]), num_proj=1)


test_all_reduce = table_test(
    [
        Case(
            lambda *parts, reduction=reduction: raw._AllReduce(parts, reduction),
            lambda *parts, reduction=reduction: [getattr(np, reduction)(parts, axis=0)] * 3,
            *(make(2, 3) for _ in range(3)),
            name=reduction,
        )
        for reduction, make in [("sum", floats), ("prod", floats), ("min", ints), ("max", floats)]
    ]
)
