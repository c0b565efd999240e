import numpy as np
import pytest

import tensorflow as tf

v1 = tf.compat.v1


@pytest.fixture
def session():
    with v1.Session(graph=tf.Graph()) as session:
        yield session


def test_nested_fetches_and_feeds_of_any_tensor(session):
    x = v1.placeholder(tf.float32, [None], "x")
    two = tf.constant(2.0)
    y = x * two
    total = tf.reduce_sum(y) + v1.placeholder_with_default(1.0, [], "offset")
    found = session.run({"a": [total, tf.no_op()], "b": ("x:0",)}, {x: [1, 2]})
    assert found["a"] == [7, None]
    assert found["b"][0].tolist() == [1, 2]
    assert total.eval({y: [5], "offset:0": 0}) == 5
    assert total.eval({(x, two): ([1], 10)}) == 11
    assert session.make_callable(total, [x])([3]) == 7
    text = v1.placeholder(tf.string)
    assert text.eval({text: ["a", "bc"]}).tolist() == [b"a", b"bc"]


def test_mistakes(session):
    with pytest.raises(RuntimeError, match="empty"):
        session.run([])
    x = v1.placeholder(tf.int32, [2], "x")
    with pytest.raises(tf.errors.InvalidArgumentError, match="(?s)must feed.*'x'"):
        session.run(x + 1)
    with pytest.raises(ValueError, match="Cannot feed value of shape"):
        session.run(x, {x: [1]})
    with pytest.raises(TypeError, match="feed_dict key"):
        session.run(x, {"y:0": 1})
    with pytest.raises(ValueError, match="does not exist"):
        session.run("y:0")
    with pytest.raises(TypeError):
        session.run(None)
    with tf.Graph().as_default(), pytest.raises(ValueError, match="not an element"):
        session.run(tf.constant(1))
    session.close()
    with pytest.raises(RuntimeError, match="closed"):
        session.run(x)


def test_writes_run_only_when_fetched(session):
    v = tf.Variable([1, 1], name="v")
    add, reset, poke = v.assign_add([1, 1]), v.assign([0, 0], read_value=False), v[0].assign(9)
    with tf.control_dependencies([add]):
        doubled = v * 2
    assert v1.global_variables() == v1.trainable_variables() == [v]
    assert (v.name, v.op.name, tf.Variable(0, name="v").name) == ("v:0", "v", "v_1:0")
    with pytest.raises(tf.errors.FailedPreconditionError):
        v.eval()
    v1.global_variables_initializer().run()
    assert [session.run(x).tolist() for x in (v, add, v, doubled, poke)] == [
        [1, 1],
        [2, 2],
        [2, 2],
        [6, 6],
        [9, 3],
    ]
    assert session.run(reset) is None
    assert v.eval().tolist() == [0, 0]


def test_each_session_has_its_own_state(session):
    session.graph.seed = 1
    v, noise = tf.Variable(0), tf.random.uniform([])
    v.load(5)
    first = [noise.eval(), noise.eval()]
    other = v1.Session()
    assert not other.run(v.is_initialized())
    assert [other.run(noise), other.run([noise, v.initializer])[0]] == first
    assert first[0] != first[1]
    assert (v.eval(), v.eval(other)) == (5, 0)


def test_branches_and_functions(session):
    v, flag = tf.Variable(0), v1.placeholder(tf.bool, [])
    outer = v.assign_add(10)
    made = []

    @tf.function
    def step():
        if not made:
            made.append(tf.Variable(100))
        return v.assign_add(made[0])

    def waits():
        with tf.control_dependencies([outer]):
            return tf.identity(v)

    stepped, chosen = step(), tf.cond(flag, waits, lambda: -1)
    session.run(v1.global_variables_initializer())
    assert (chosen.eval({flag: True}), stepped.eval()) == (10, 110)
    assert tf.tuple([tf.constant(1), outer])[0].eval() == 1
    assert v.eval() == 120


def test_training(session):
    x = v1.placeholder(tf.float32, [None, 2])
    w = v1.Variable(tf.zeros([2, 1]))
    loss = v1.reduce_mean(tf.square(x @ w - x @ [[2.0], [-1.0]]))
    step = v1.assign_sub(w, 0.3 * v1.gradients(loss, w)[0])
    w.initializer.run()
    for batch in np.random.default_rng(0).normal(size=(60, 16, 2)):
        session.run(step.op, {x: batch})
    np.testing.assert_allclose(w.eval(), [[2], [-1]], atol=1e-4)


def test_disabling_eager_execution():
    with pytest.raises(RuntimeError, match="eager"):
        v1.placeholder(tf.int32)
    v1.disable_eager_execution()
    try:
        old = tf.constant(1).graph
        v1.reset_default_graph()
        x = tf.constant(2)
        assert x.graph is v1.get_default_graph() is not old
        with pytest.raises(ValueError, match="No default session"):
            x.eval()
        session = v1.InteractiveSession()
        assert x.eval() == 2
        session.close()
        assert v1.get_default_session() is None
    finally:
        v1.enable_eager_execution()
        v1.reset_default_graph()
    assert tf.executing_eagerly()


def test_wrap_function():
    def build(x, scale):
        v = tf.Variable(5.0)
        v.assign(0.0, name="reset")
        with tf.control_dependencies([v.assign_add(x)]):
            read = tf.identity(v, name="read")
        return read * scale

    f = v1.wrap_function(build, [tf.TensorSpec([]), 2.0])
    assert [f(1.0).numpy() for _ in range(2)] == [12, 14]
    assert f.prune([], f.graph.get_operation_by_name("reset"))() is None
    assert f.graph.variables[0].numpy() == 0
    tail = f.prune("read:0", {"y": f.outputs[0]})
    x = tf.constant(4.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tail(x)["y"]
    assert (y.numpy(), tape.gradient(y, x).numpy()) == (8, 2)


def test_gradients_of_a_loop(session):
    x = v1.placeholder(tf.float32, [])
    _, y = tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, y * x), (0, 1.0))
    assert y.eval({x: 2}) == 8
    assert session.run([y, tf.gradients(y, x), tf.hessians(y, x)], {x: 2}) == [8, [12], [12]]


def test_a_wrapped_function_keeps_custom_gradients():
    @tf.custom_gradient
    def steep(x):
        return x + 0, lambda upstream: upstream * x

    x = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        y = v1.wrap_function(steep, [tf.TensorSpec([])])(x)
    assert tape.gradient(y, x).numpy() == 3


def test_pruning_at_a_constant():
    f = v1.wrap_function(lambda: tf.constant(2, name="two") + 1, [])
    assert f.prune("two:0", f.outputs[0])(tf.constant(5)).numpy() == 6
