"""Writes the models here, and what they give. Run it in this folder with TensorFlow itself."""

import json
import os
import pathlib
import shutil
import tempfile

import tensorflow.compat.v1 as tf

tf.disable_control_flow_v2()
INPUTS = [[0.5, -1.0, 2.0], [-3.0, 1.0, 0.25], [4.0, 4.5, 3.0]]


def nested_conditionals(x):
    first, large = x[0] > 0, x[1] > 2
    inner = lambda: tf.cond(first, lambda: x * 2, lambda: x * 100)  # noqa: E731
    a, b = tf.cond(
        first,
        lambda: (tf.cond(large, inner, lambda: -x), tf.constant(1.0)),
        lambda: (x, tf.reduce_sum(x)),
    )
    return tf.cond(first, lambda: a + b, lambda: a * b)


def cases(x):
    branches = [(x[0] > 3, lambda: x[:1]), (x[0] > 0, lambda: x[:2])]
    return tf.case(branches, default=lambda: x, exclusive=False)


def guarded(x):
    with tf.control_dependencies([tf.assert_less(x, 10.0, message="too large")]):
        return x + 1


def nested_loops(x):
    def outer(i, total):
        def inner(j, value):
            return j + 1, tf.cond(j % 2 > 0, lambda: value + x, lambda: tf.sin(value))

        return i + 1, tf.while_loop(lambda j, _: j < i, inner, [0, total])[1]

    return tf.while_loop(lambda i, _: i < 4, outer, [0, x])[1]


def growing_in_branch(x):
    def grow():
        short = lambda v: tf.size(v) < 10  # noqa: E731
        double = lambda v: tf.concat([v, v * x[1]], 0)  # noqa: E731
        return tf.while_loop(short, double, [x], [tf.TensorShape([None])])

    return tf.cond(x[0] > 0, grow, lambda: x)


def arrays(x):
    def write(i, array):
        write_one = lambda: array.write(array.size(), x[i : i + 1] * 2)  # noqa: E731
        return i + 1, tf.cond(x[i] > 0, write_one, lambda: array)

    empty = tf.TensorArray(tf.float32, 0, dynamic_size=True, infer_shape=False)
    kept = tf.while_loop(lambda i, _: i < 3, write, [0, empty])[1]
    parts = tf.TensorArray(tf.float32, 2, infer_shape=False).split(x, [2, 1])
    return tf.concat([kept.concat(), parts.read(1)], 0)


def recurrent(x):
    rows = tf.map_fn(lambda value: value * x, x)
    return tf.scan(lambda state, row: tf.tanh(state * x + row), rows)


def gradient_of_branch(x):
    y = tf.cond(x[0] > 0, lambda: tf.exp(tf.sin(x)) * x, lambda: x**3)
    return tf.gradients(y * y, x)[0]


def older_ops(x):
    ops, matrix = tf.raw_ops, tf.stack([x, x * x])
    diagonal = ops.MatrixDiag(diagonal=x)
    bands = ops.MatrixDiagV2(diagonal=matrix, k=[0, 1], num_rows=3, num_cols=3, padding_value=0.0)
    results = [
        ops.Concat(concat_dim=1, values=[matrix, -matrix]),
        ops.Gather(params=x, indices=[2, 0]),
        ops.BiasAddV1(value=matrix, bias=x),
        ops.Reverse(tensor=matrix, dims=[False, True]),
        ops.InTopK(predictions=matrix, targets=[0, 1], k=2),
        ops.MatrixDiagPart(input=diagonal + 1),
        ops.MatrixSetDiag(input=matrix, diagonal=x[1:]),
        ops.MatrixDiagPartV2(input=bands + 1, k=[0, 1], padding_value=9.0),
        ops.MatrixSetDiagV2(input=diagonal, diagonal=matrix, k=[-1, 0]),
        ops.ParallelDynamicStitch(indices=[[2, 0, 1]], data=[x]),
        ops.BatchMatMul(x=[matrix], y=[matrix], adj_y=True),
        ops.AccumulateNV2(inputs=[x, x], shape=[3]),
        ops.FusedBatchNorm(
            x=[[matrix]], scale=x, offset=-x, mean=x / 2, variance=x * x, is_training=False
        ).y,
    ]
    return tf.concat([tf.reshape(tf.cast(each, tf.float32), [-1]) for each in results], 0)


def removed_ops(x, ops=tf.raw_ops):
    """TensorFlow can still write these, but runs only their successors."""
    t, m, v = tf.reshape(x, [1, 1, 1, 3]), x / 2, x * x
    if ops:
        values, indices = ops.TopK(input=x, k=2)
        y = ops.BatchNormWithGlobalNormalization(
            t=t, m=m, v=v, beta=-x, gamma=x, variance_epsilon=0.1, scale_after_normalization=True
        )
    else:
        values, indices = tf.nn.top_k(x, 2)
        y = tf.nn.batch_norm_with_global_normalization(t, m, v, -x, x, 0.1, True)
    return tf.concat([values, tf.to_float(indices), y[0, 0, 0]], 0)


def write_frozen(functions):
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(tf.GraphDef(versions={"producer": 6}))  # Old enough for all the ops.
        x = tf.placeholder(tf.float32, [3], name="x")
        outputs = {f.__name__: tf.identity(f(x), name=f.__name__) for f in functions}
        tf.io.write_graph(graph, ".", "frozen.pb", as_text=False)
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, [3])
        runnable = [(lambda x: removed_ops(x, None)) if f is removed_ops else f for f in functions]
        results = dict(zip(outputs, [f(x) for f in runnable]))
        run = tf.Session().run
        return {name: [run(y, {x: row}).tolist() for row in INPUTS] for name, y in results.items()}


def build_model(use_resource, vocabulary):
    """Returns the signatures and the training step of a model such as an Estimator has."""
    tf.set_random_seed(0)
    tf.get_variable_scope().set_use_resource(use_resource)
    serialized = tf.placeholder(tf.string, [None], name="examples")
    features = {"x": tf.FixedLenFeature([3], tf.float32), "word": tf.FixedLenFeature([], tf.string)}
    parsed = tf.raw_ops.ParseExample(
        serialized=serialized,
        names=[],
        sparse_keys=[],
        dense_keys=list(features),
        dense_defaults=[tf.zeros([0]), tf.constant("")],
        sparse_types=[],
        dense_shapes=[[3], []],
    ).dense_values
    x, word = tf.identity(parsed[0], name="x"), parsed[1]
    table = tf.lookup.StaticHashTable(
        tf.lookup.TextFileInitializer(vocabulary, tf.string, -2, tf.int64, -1), 3
    )
    rows = tf.get_variable("rows", [4, 3], partitioner=tf.fixed_size_partitioner(2))
    kernel = tf.get_variable("kernel", [3, 3])
    calls = tf.get_variable("calls", [2], initializer=tf.zeros_initializer(), trainable=False)
    scale = tf.get_local_variable("scale", initializer=2.0)
    start = x + tf.nn.embedding_lookup(rows, table.lookup(word), partition_strategy="div")
    step = lambda i, h: (i + 1, tf.tanh(h @ kernel))  # noqa: E731
    y = tf.multiply(tf.while_loop(lambda i, _: i < 2, step, [0, start])[1], scale, name="y")
    optimizer = tf.train.MomentumOptimizer(0.1, 0.9)
    train = optimizer.minimize(tf.reduce_sum(y * y), tf.train.create_global_step(), [kernel])

    def count(i):
        add = lambda: tf.assign_add(calls, [1.0, 0.0])  # noqa: E731
        with tf.control_dependencies([tf.cond(i > 0, add, lambda: tf.scatter_add(calls, 1, 5.0))]):
            return i + 1

    times = tf.placeholder(tf.int32, [], name="times")
    with tf.control_dependencies([tf.while_loop(lambda i: i < times, count, [0])]):
        counted = tf.identity(calls)
    sparse = tf.sparse_placeholder(tf.float32, [None, 3])
    doubled = tf.SparseTensor(sparse.indices, sparse.values * scale, sparse.dense_shape)
    signature = tf.saved_model.predict_signature_def
    return train, {
        "serving_default": tf.saved_model.classification_signature_def(serialized, word, y),
        "predict": signature({"x": x, "word": word}, {"y": y}),
        "count": signature({"times": times}, {"calls": counted}),
        "sparse": signature({"s": sparse}, {"doubled": doubled}),
    }


def write_model(name, use_resource):
    shutil.rmtree(name, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch, tf.Graph().as_default(), tf.Session() as session:
        vocabulary = pathlib.Path(scratch, "words.txt")
        vocabulary.write_text("a\nb\nc\n")
        os.chdir(scratch)
        train, signatures = build_model(use_resource, vocabulary.name)
        main = tf.group(tf.tables_initializer(), tf.local_variables_initializer())
        session.run([main, tf.global_variables_initializer()])
        inputs = signatures["predict"].inputs
        feeds = {inputs["x"].name: INPUTS, inputs["word"].name: ["c", "a", "unknown"]}
        session.run(train, feeds)
        builder = tf.saved_model.Builder(str(HERE / name))
        assets = tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(
            session, ["serve"], signatures, assets, main_op=main, strip_default_attrs=use_resource
        )
        builder.save()
        os.chdir(HERE)
        return session.run("y:0", feeds).tolist()


def write_wrapped():
    """A model of TensorFlow 2 that holds the old control flow within its functions."""
    shutil.rmtree("wrapped", ignore_errors=True)
    graph_def = tf.GraphDef.FromString(pathlib.Path("frozen.pb").read_bytes())
    imported = tf.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    function = imported.prune("x:0", "arrays:0")
    module = tf.Module()
    module.call = tf.function(lambda x: function(x), [tf.TensorSpec([3])])
    tf.saved_model.save(module, "wrapped")
    return [module.call(row).numpy().tolist() for row in INPUTS]


HERE = pathlib.Path.cwd()
FLOW = [nested_conditionals, cases, guarded, nested_loops, growing_in_branch, arrays, recurrent]
expected = {
    "inputs": INPUTS,
    "frozen": write_frozen([*FLOW, gradient_of_branch, older_ops, removed_ops]),
    "references": write_model("references", False),
    "resources": write_model("resources", True),
    "wrapped": write_wrapped(),
}
pathlib.Path("expected.json").write_text(json.dumps(expected) + "\n")
