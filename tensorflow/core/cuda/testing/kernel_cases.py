"""Uses of each GPU kernel, at sizes that take its different paths. None falls back to the CPU."""

import numpy as np

import tensorflow as tf
from tensorflow.core.cuda.testing.comparison import with_gradients
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import floats, ints

BRAIN = tf.bfloat16.as_numpy_dtype
EDGES = [0, -0.0, 1, -1, 0.5, -2.5, 1e-30, 7, -7, 90, -90, 1e4, np.inf, -np.inf, np.nan]
UNARY = """Neg Abs Sign Square Floor Ceil Round Sqrt Rsqrt Reciprocal Exp Expm1 Log Log1p Sin Cos
    Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Sigmoid Erf Erfc IsNan IsInf IsFinite Relu
    Relu6 LeakyRelu Elu Selu Softplus Softsign _Gelu _ApproximateGelu _Silu""".split()  # noqa: SIM905
ORDERED = """AddV2 Sub Mul Maximum Minimum Equal NotEqual Less LessEqual Greater GreaterEqual
    ReluGrad Relu6Grad""".split()  # noqa: SIM905
BINARY = """RealDiv FloorDiv FloorMod TruncateDiv TruncateMod Pow Xlogy Xlog1py Xdivy Atan2
    DivNoNan MulNoNan SquaredDifference TanhGrad SigmoidGrad SqrtGrad RsqrtGrad ReciprocalGrad
    EluGrad SeluGrad SoftplusGrad SoftsignGrad LeakyReluGrad _GeluGrad _ApproximateGeluGrad
    _SiluGrad""".split()  # noqa: SIM905
BITWISE = ["BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift"]

# By name: a function, and its NumPy inputs.
CASES = {}


def add(name, function, *arrays, gradients=False):
    CASES[name] = (with_gradients(function) if gradients else function, arrays)


def fused(unary, binary):
    """All these ops, in few kernels: ops that read one computed value share a program."""

    def ops(x, y):
        x = tf.where(y == y, x, x)
        results = [getattr(raw, name)(x) for name in unary]
        return results + [getattr(raw, name)(x, y) for name in binary]

    return tf.function(ops, autograph=False)


for dtype in (np.float32, np.float64, np.float16):
    x, y = (grid.astype(dtype).ravel() for grid in np.meshgrid(EDGES, EDGES))
    add(f"formulas-{dtype.__name__}", fused(UNARY, ORDERED + BINARY), x, y)
for dtype in (np.int8, np.int64, np.uint32):
    unary = ["Square", "Invert", "PopulationCount", "Relu"] + ["Neg", "Abs"] * (dtype != np.uint32)
    operands = [ints(99, low=-99, high=99, dtype=dtype) for _ in range(2)]
    add(f"formulas-{dtype.__name__}", fused(unary, ORDERED + BITWISE), *operands)
add(
    "logic", fused(["LogicalNot"], ["LogicalAnd", "LogicalOr", "Equal"]), ints(99) > 0, ints(99) > 0
)
add("integer-division", lambda x: (x // 7, x % -3), ints(99))
add(
    "casts",
    tf.function(
        lambda x: [
            tf.cast(tf.cast(-x, first), second)
            for first in (tf.bfloat16, tf.float16, tf.int8, tf.uint32, tf.int64, tf.bool)
            for second in (tf.float64, tf.int16)
        ]
    ),
    np.array([*EDGES, 3e9, -3e9, 1e30] * 3, np.float32),
)

add("packs-with-a-tail", lambda x, y: x * y + 2, floats(5003), floats(5003))
add("packs-misaligned", lambda x: x[1:] - x[:-1], floats(5001))
add("packs-broadcast", lambda x, y, z: x * y * z, floats(9, 8, 64), floats(64), floats(9, 1, 1))
add("packs-of-halves", tf.add, floats(77, 66, dtype=BRAIN), floats(66, dtype=BRAIN))
add("add-many", lambda x: tf.add_n(tf.unstack(x)), floats(35, 40, dtype=np.float16))
add("bias", lambda x, b: tf.nn.bias_add(x, b, "NCHW"), floats(3, 5, 7), floats(5), gradients=True)
add("patterns", lambda i: (tf.one_hot(i, 7, axis=1), tf.range(0.5, 50, 0.25)), ints(6, 9))

add("transpose-tiles", lambda x: tf.transpose(x, [0, 2, 1]), floats(3, 45, 70))
add("transpose-strides", lambda x: tf.transpose(x, [2, 0, 1, 3]), floats(9, 7, 11, 8))
add("transpose-complex", tf.transpose, floats(20, 19, dtype=np.complex128))
add("slices", lambda x: x[::-2, None, 3:-1, 2], floats(9, 7, 5), gradients=True)
add("pad-tile", lambda x: tf.tile(tf.pad(x, [[1, 0], [2, 3]], "CONSTANT", 7), [2, 3]), floats(4, 5))
add("parts", lambda x: tf.concat(tf.split(x, [3, 0, 3, 5], 1)[::-1], 1), floats(6, 11))
add("sequences", lambda x, n: tf.reverse_sequence(x, n, 2, 0), floats(3, 2, 6), np.array([6, 0, 4]))

for shape, axes in [((70001,), 0), ((9000, 5), 0), ((40, 3000), 1), ((5, 6, 7, 33), (0, 2))]:
    add(f"mean-{shape}", lambda x, axes=axes: tf.reduce_mean(x, axes), floats(*shape, low=0))
add("sum-halves", tf.reduce_sum, floats(20000, low=0, dtype=np.float16))
add("integer-reductions", lambda x: (tf.reduce_mean(x, 0), tf.reduce_prod(x, 1)), ints(40, 5))
add("any", lambda x: tf.reduce_any(x, 1), ints(40, 3) > 5)
WITH_NAN = np.where(ints(7, 9000, low=0, high=20000) == 0, np.nan, ints(7, 9000)).astype(np.float32)
add("extremes", lambda x: (tf.reduce_min(x, 1), tf.argmax(x, 1), tf.argmin(x, 0)), WITH_NAN)

for classes in (3, 100, 2500):
    logits, labels = floats(13, classes), floats(13, classes, low=0)
    add(f"softmax-{classes}", lambda x: (tf.nn.softmax(x), tf.nn.log_softmax(x)), logits)
    add(f"cross-entropy-{classes}", tf.nn.softmax_cross_entropy_with_logits, labels, logits)
LIMITS = np.array([[np.inf, 1, 2], [np.inf, np.inf, 0], [-np.inf] * 3, [np.nan, 0, 0]], np.float32)
add("softmax-limits", tf.nn.softmax, LIMITS)
add(
    "sparse-cross-entropy",
    tf.nn.sparse_softmax_cross_entropy_with_logits,
    ints(50, low=0),
    floats(50, 10),
    gradients=True,
)

ROWS, PLACES = ints(40, low=0, high=9), ints(30, 2, low=0, high=5)
add("gather", tf.gather, floats(9, 12), ROWS)
add(
    "gather-batched",
    lambda x, i: tf.gather(x, i, axis=2, batch_dims=1),
    floats(30, 2, 5, 3),
    PLACES,
)
add("gather-nd", tf.gather_nd, floats(5, 6, 3), PLACES, gradients=True)
add("segments", lambda x, i: tf.math.unsorted_segment_sum(x, i - 1, 9), floats(40, 7), ROWS)
for scatter in (tf.tensor_scatter_nd_update, tf.tensor_scatter_nd_max):
    add(scatter.__name__, scatter, floats(5, 5, 3), PLACES, floats(30, 3))
add(
    "scatter-variable",
    lambda x, i: tf.Variable(x).scatter_sub(tf.IndexedSlices(1.5, i)),
    floats(9, 4),
    ROWS,
)

for name, dtype in [
    ("uniform", tf.float16),
    ("normal", tf.float32),
    ("truncated_normal", tf.float64),
]:
    sample = getattr(tf.random, f"stateless_{name}")
    add(name, lambda seed, f=sample, dtype=dtype: f([999], seed, dtype=dtype), np.array([3, -4]))
add("integers", lambda s: tf.random.stateless_uniform([99], s, -5, 70, tf.int64), np.array([3, 4]))

for dtype in (np.float32, np.float64, BRAIN):
    a, b = floats(2, 1, 9, 7, dtype=dtype), floats(3, 5, 7, dtype=dtype)
    add(f"matmul-{dtype.__name__}", lambda a, b: tf.matmul(a, b, transpose_b=True), a, b)
add("matmul-gradients", lambda a, b: a[1:] @ b, floats(4, 5, 3), floats(3, 7), gradients=True)
for equation, *shapes in [
    ("bqhd,bkhd->bhqk", (2, 5, 3, 4), (2, 6, 3, 4)),
    ("...ij,kjl->k...i", (2, 3, 4), (5, 4, 2)),
    ("iij->j", (4, 4, 3)),
]:
    add(equation, lambda *x, e=equation: tf.einsum(e, *x), *(floats(*shape) for shape in shapes))

IMAGES = floats(2, 8, 7, 4)
for name, function, shape in [
    ("same", lambda x, w: tf.nn.conv2d(x, w, 2, "SAME"), (3, 2, 4, 5)),
    ("grouped", lambda x, w: tf.nn.conv2d(x, w, 1, "VALID", dilations=2), (2, 3, 2, 6)),
    (
        "first",
        lambda x, w: tf.nn.conv2d(x, w, 1, [[0, 0], [0, 0], [3, 0], [0, 1]], "NCHW"),
        (2, 2, 8, 3),
    ),
    ("depthwise", lambda x, w: tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "SAME"), (3, 3, 4, 2)),
    ("3d", lambda x, w: tf.nn.conv3d(x[None], w, [1] * 5, "SAME"), (2, 3, 3, 4, 2)),
]:
    add(f"convolution-{name}", function, IMAGES, floats(*shape), gradients=True)
add(
    "convolution-widened",
    lambda x, w: tf.nn.conv3d(x, w, [1] * 5, "VALID"),
    floats(1, 3, 4, 4, 2, dtype=BRAIN),
    floats(2, 2, 2, 2, 3, dtype=BRAIN),
)
for pool in (tf.nn.max_pool, tf.nn.avg_pool):
    add(pool.__name__, lambda x, f=pool: f(x, 3, 2, "SAME"), IMAGES, gradients=True)
    add(
        f"{pool.__name__}-3d",
        lambda x, f=pool: f(x[None], 2, 3, "VALID", "NCDHW"),
        IMAGES,
        gradients=True,
    )
for is_training, layout, channels in [(True, "NHWC", 4), (True, "NCHW", 8), (False, "NHWC", 4)]:
    options = {"is_training": is_training, "data_format": layout, "exponential_avg_factor": 0.25}
    add(
        f"batch-norm-{is_training}-{layout}",
        lambda *x, options=options: tf.compat.v1.nn.fused_batch_norm(*x, **options),
        IMAGES,
        *(floats(channels, low=0.5) for _ in range(4)),
        gradients=True,
    )
