"""A model with a little of everything, and checks of it against NumPy.

It runs on TensorFlow too. `example.py write FOLDER` made the models beside this file, and
`example.py check FOLDER` checks a model that the other implementation wrote.
"""

import collections
import math
import os
import sys
import tempfile

import numpy as np

import tensorflow as tf

Pair = collections.namedtuple("Pair", ["left", "right"])
WEIGHTS = np.array([[0.5, -1.0], [0.25, 0.75]], np.float32)
X = np.array([[1.0, 2.0], [-0.5, 0.25], [0.0, 1.0]], np.float32)
ROWS = tf.TensorSpec([None, 2], name="x")
WORDS = tf.TensorSpec([None], tf.string, name="words")


@tf.custom_gradient
def steep_exp(x):
    y, slope = tf.exp(x), 3 * tf.exp(x)
    return y, lambda upstream: upstream * slope


class Example(tf.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.weights = tf.Variable(WEIGHTS, name="weights")
        self.parts = {"scales": [None, tf.Variable(2.0)], "pair": (tf.Variable(7),)}
        self.offset = tf.constant([0.5, 1.5])
        self.count = tf.Variable(0, trainable=False)
        lines = tf.lookup.TextFileInitializer(vocabulary, tf.string, -2, tf.int64, -1)
        self.ids = tf.lookup.StaticHashTable(lines, -1)
        pairs = tf.lookup.KeyValueTensorInitializer(["fig", "pear"], [0.5, 2.0])
        self.prices = tf.lookup.StaticHashTable(pairs, 0.0)
        self.stock = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
        self.stock.insert(["pear"], tf.constant([12], tf.int64))
        self.notes = tf.saved_model.Asset(vocabulary)
        for training in (False, True):
            self.__call__.get_concrete_function(ROWS, training=training)
        self.nested.get_concrete_function({"pair": Pair(ROWS, ROWS), "mode": "add"}, ROWS, by=ROWS)

    @tf.function
    def __call__(self, x, training=False):
        return x @ self.weights * (self.parts["scales"][1] if training else 1.0) + self.offset

    @tf.function
    def nested(self, inputs, *more, by):
        return [inputs["pair"].left + more[0], None, {"product": inputs["pair"].right * by}]

    @tf.function(input_signature=[ROWS, tf.TensorSpec([], tf.int32)])
    def loop(self, x, turns):
        states = tf.TensorArray(tf.float32, turns)
        for turn in tf.range(turns):
            x = tf.tanh(x @ self.weights) if turn % 2 == 0 else x * self.parts["scales"][1]
            states = states.write(turn, x)
        return states.stack()

    @tf.function(input_signature=[ROWS, tf.TensorSpec([], tf.int32)])
    def choose(self, x, index):
        return tf.switch_case(index, [lambda: -x, lambda: tf.nn.gelu(x), lambda: tf.nn.silu(x)])

    @tf.function(input_signature=[])
    def tick(self):
        before = self.count.read_value()
        self.count.assign_add(1)
        self.count.assign(self.count * 2)
        return before, self.count.read_value()

    @tf.function(input_signature=[ROWS])
    def steep(self, x):
        return steep_exp(x * self.parts["scales"][1])

    @tf.function(input_signature=[WORDS])
    def look_up(self, words):
        words = tf.strings.lower(words)
        tables = {"ids": self.ids, "prices": self.prices, "stock": self.stock}
        found = {name: table.lookup(words) for name, table in tables.items()}
        return {**found, "text": tf.io.read_file(self.notes)}

    @tf.function(input_signature=[tf.RaggedTensorSpec([None, None]), tf.SparseTensorSpec([2, 2])])
    def composites(self, ragged, sparse):
        return ragged * 2.0, tf.sparse.to_dense(sparse) + self.weights

    @tf.function(input_signature=[tf.TensorSpec([None, None, None, 1])])
    def dilated(self, images):
        return tf.nn.depthwise_conv2d(
            images, self.weights[:, :, None, None], [1] * 4, "SAME", dilations=[2, 2]
        )

    @tf.function(input_signature=[tf.TensorSpec([], tf.int64)])
    def pipeline(self, size):
        numbers = tf.data.Dataset.range(size).map(lambda n: tf.cast(n, tf.float32) * self.weights)
        return numbers.reduce(tf.zeros([2, 2]), lambda total, item: total + item)


def write(folder):
    with tempfile.TemporaryDirectory() as scratch:
        vocabulary = os.path.join(scratch, "fruit.txt")
        with open(vocabulary, "w") as file:
            file.write("apple\nfig\npear\n")
        model = Example(vocabulary)
        rows = model.__call__.get_concrete_function(ROWS)
        tf.saved_model.save(model, folder, {"serving_default": rows, "words": model.look_up})


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=2e-4, atol=2e-5)


def reference_loop(x, weights, turns):
    states = [x]
    for turn in range(turns):
        states.append(np.tanh(states[-1] @ weights) if turn % 2 == 0 else states[-1] * 2)
    return np.stack(states[1:])


def check_objects(model):
    close(model.weights, WEIGHTS)
    assert model.weights.name == "weights:0" and not model.count.trainable
    assert model.parts["scales"][0] is None and int(model.parts["pair"][0]) == 7


def check_traces(model):
    close(model(X), X @ WEIGHTS + [0.5, 1.5])
    close(model(X, True), X @ WEIGHTS * 2 + [0.5, 1.5])
    total, nothing, rest = model.nested({"mode": "add", "pair": Pair(X, X + 1)}, X + 2, by=X)
    close([total, rest["product"]], [2 * X + 2, (X + 1) * X])
    assert nothing is None


def check_control_flow(model):
    close(model.loop(X, 3), reference_loop(X, WEIGHTS, 3))
    gelu = X * (1 + np.vectorize(math.erf)(X / math.sqrt(2))) / 2
    close([model.choose(X, i) for i in range(3)], [-X, gelu, X / (1 + np.exp(-X))])


def check_order_of_effects(model):
    assert [int(x) for _ in range(2) for x in model.tick()] == [0, 2, 2, 6]


def check_loop_gradient(model):
    with tf.GradientTape() as tape:
        total = tf.reduce_sum(model.loop(X, 3))
    steps = np.eye(4).reshape(4, 2, 2) * 1e-6
    sums = [[reference_loop(X, WEIGHTS + s, 3).sum() for s in (step, -step)] for step in steps]
    close(tape.gradient(total, model.weights), (np.subtract(*zip(*sums)) / 2e-6).reshape(2, 2))


def check_custom_gradient(model):
    x = tf.constant(X)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = model.steep(x)
    close([y, tape.gradient(y, x)], [np.exp(2 * X), 6 * np.exp(2 * X)])


def check_tables(model):
    words = tf.constant(["Pear", "kiwi", "fig"])
    for found in (model.look_up(words), model.signatures["words"](words=words)):
        close([found[k] for k in ("ids", "prices", "stock")], [[2, -1, 1], [2, 0, 0.5], [12, 0, 0]])
        assert found["text"].numpy() == b"apple\nfig\npear\n"


def check_composites(model):
    sparse = tf.SparseTensor([[0, 1]], [4.0], [2, 2])
    ragged, dense = model.composites(tf.ragged.constant([[1.0], [], [2.0, 3.0]]), sparse)
    assert ragged.to_list() == [[2.0], [], [4.0, 6.0]]
    close(dense, WEIGHTS + [[0, 4], [0, 0]])


def check_dilation(model):
    image = np.arange(15, dtype=np.float32).reshape(3, 5)
    padded = np.pad(image, 1)
    taps = [WEIGHTS[i, j] * padded[2 * i :, 2 * j :][:3, :5] for i, j in np.ndindex(2, 2)]
    close(model.dilated(image[None, :, :, None])[0, :, :, 0], sum(taps))


def check_dataset(model):
    close(model.pipeline(4), 6 * WEIGHTS)


def check_signature(model):
    serve = model.signatures["serving_default"]
    close(serve(x=tf.constant(X))["output_0"], X @ WEIGHTS + [0.5, 1.5])
    assert serve.structured_input_signature == ((), {"x": ROWS})
    assert [v.name for v in serve.trainable_variables] == ["weights:0"]


CHECKS = [value for name, value in list(globals().items()) if name.startswith("check_")]

if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(sys.argv[2])
    else:
        loaded = tf.saved_model.load(sys.argv[2])
        for check in CHECKS:
            check(loaded)
