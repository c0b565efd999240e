"""Rows that show whether resident memory stays flat over a long run."""

from __future__ import annotations

from ..row import Growth
from ..targets import Flat

_MODEL = """
import numpy as np, tensorflow as tf
random = np.random.default_rng(0)
inputs = random.normal(size=(512, 32)).astype(np.float32)
labels = random.integers(10, size=512)
"""

_KERAS_STEP = """
import keras
from keras.layers import Dense, Dropout
model = keras.Sequential([keras.Input([32]), Dense(64, "relu"), Dropout(0.1), Dense(10)])
optimizer, loss = keras.optimizers.Adam(), keras.losses.SparseCategoricalCrossentropy(True)
examples = tf.data.Dataset.from_tensor_slices((inputs, labels)).shuffle(128).repeat()
batches = iter(examples.batch(16, True).map(lambda x, y: (x / 2, y), 2).prefetch(2))

@tf.function
def train(batches):
    x, y = next(batches)
    with tf.GradientTape() as tape:
        value = loss(y, model(x, training=True))
    optimizer.apply(tape.gradient(value, model.trainable_variables), model.trainable_variables)

def step(number):
    train(batches)
"""

_EAGER_STEP = """
weights = [tf.Variable(tf.random.normal(shape) / 8) for shape in ([32, 64], [64, 10])]

def step(number):
    batch = slice(number % 496, number % 496 + 16)
    with tf.GradientTape() as tape:
        logits = tf.nn.relu(tf.constant(inputs[batch]) @ weights[0]) @ weights[1]
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels[batch], logits)
        value = tf.reduce_mean(losses)
    for weight, gradient in zip(weights, tape.gradient(value, weights)):
        weight.assign_sub(0.01 * gradient)
"""

# The shapes come in random order, so that the later ones are no larger than the earlier.
_SHAPES = """
import itertools, random, tensorflow as tf
shapes = [(*sizes, 8) for sizes in itertools.product(range(1, 6), range(3, 51), range(3, 51))]
random.Random(0).shuffle(shapes)
filters, weights = (tf.Variable(tf.random.normal(shape)) for shape in ([3, 3, 8, 16], [16, 8]))

def layers(x):
    y = tf.nn.relu(tf.nn.conv2d(x, filters, 1, "SAME") + 1)
    y = tf.reshape(y, [-1, 16]) @ weights
    return tf.reduce_sum(tf.tanh(y) * y + 2, 1)

def step(number):
    run(tf.ones(shapes[number]))
"""

_FLAT = [Flat(2e6)]

ROWS = (
    Growth(
        name="memory_training",
        title="memory over 100,000 Adam steps of a Keras MLP in a `tf.function`, fed by `tf.data`",
        code=_MODEL + _KERAS_STEP,
        steps=100_000,
        targets=_FLAT,
    ),
    Growth(
        name="memory_eager_training",
        title="memory over 100,000 eager steps of an MLP, with a tape",
        code=_MODEL + _EAGER_STEP,
        steps=100_000,
        targets=_FLAT,
    ),
    Growth(
        name="memory_shapes",
        title="memory over 10,000 shapes through one trace of conv, matmul and fused code",
        code=_SHAPES + "run = tf.function(layers, [tf.TensorSpec([None, None, None, 8])])",
        steps=10_000,
        targets=_FLAT,
    ),
    Growth(
        name="memory_eager_shapes",
        title="memory over 10,000 shapes through the same ops, eagerly",
        code=_SHAPES + "run = layers",
        steps=10_000,
        targets=_FLAT,
    ),
    Growth(
        name="memory_retracing",
        title="memory over 1,000 shapes through the same ops, with a trace kept for each",
        code=_SHAPES + "run = tf.function(layers)",
        steps=1_000,
    ),
)
