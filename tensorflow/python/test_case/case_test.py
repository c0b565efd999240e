import os
import subprocess
import sys

import numpy as np
from absl.testing import parameterized

import tensorflow as tf
from tensorflow.core.framework import tensor_shape_pb2

_X = np.float32([1, 2])


class CaseTest(tf.test.TestCase, parameterized.TestCase):
    @parameterized.parameters(
        ("assertAllEqual", _X, ([1, 2],), ([[1, 2]],)),
        ("assertAllEqual", np.nan, (np.nan,), (0,)),
        ("assertAllEqual", ["é"], (["é"],), (["e"],)),
        ("assertNotAllEqual", _X, ([1, 3],), (_X,)),
        ("assertAllClose", _X, (_X + 1e-3, 0, 1e-2), (_X + 1e-3,)),
        ("assertNotAllClose", _X, (_X + 1e-3,), (_X,)),
        ("assertAllCloseAccordingToType", _X.astype("f2"), (_X + 1e-3,), (_X + 0.1,)),
        ("assertNear", 1.0, (1.1, 0.2), (1.1, 0.05)),
        ("assertArrayNear", _X, (_X + 0.1, 0.2), (_X + 0.1, 0.05)),
        ("assertNDArrayNear", _X, (_X + 0.1, 0.15), (_X + 0.1, 0.12)),
        ("assertAllGreater", _X, (0,), (1,)),
        ("assertAllGreaterEqual", _X, (1,), (2,)),
        ("assertAllLess", _X, (3,), (2,)),
        ("assertAllLessEqual", _X, (2,), (1,)),
        ("assertAllInRange", _X, (1, 2), (1, 2, True)),
        ("assertAllInSet", _X, ((1, 2, 3),), ((1, 3),)),
        ("assertDTypeEqual", _X, (np.float32,), (tf.float64,)),
        ("assertShapeEqual", _X, (np.ones(2),), (np.ones(3),)),
    )
    def test_assertion(self, name, value, passing, failing):
        getattr(self, name)(tf.constant(value), *passing)
        with self.assertRaises(AssertionError):
            getattr(self, name)(tf.constant(value), *failing)

    def test_structures(self):
        self.assertAllClose({"a": [tf.ones(2), tf.Variable(3.0)]}, {"a": [[1, 1], 3]})
        self.assertAllEqual(tf.ragged.constant([[1], [2, 3]]), [[1], [2, 3]])
        self.assertDictEqual({"a": tf.ones(2), "b": "c"}, {"a": [1, 1], "b": "c"})
        with self.assertRaisesRegex(AssertionError, r"(?s)at \['a'\] at \[0\].*\[1\]: 1.0 vs 2"):
            self.assertAllClose({"a": [tf.ones(2), 3]}, {"a": [[1, 2], 3]})

    def test_graphs_and_sessions(self):
        with tf.Graph().as_default():
            variable, noise = tf.Variable(2.0), tf.random.normal([3])
            with self.cached_session():
                self.evaluate(variable.initializer)
            self.assertEqual(self.evaluate({"v": variable * 2}), {"v": 4})
            self.assertAllEqual(noise, noise + 0)
            with self.session() as session:
                self.assertEqual(session.run(tf.add(1, 2)), 3)
        with self.session() as session:
            self.assertEqual(session.run(tf.add(1, 2)), 3)

    def test_errors(self):
        with self.assertRaisesOpError("oops"):
            tf.debugging.check_numerics(np.nan, "oops")
        with self.assertRaisesIncompatibleShapesError():
            tf.ones(2) + tf.ones(3)
        with self.assertRaises(AssertionError):
            with self.assertRaisesWithPredicateMatch(KeyError, lambda error: False):
                raise KeyError
        thread = self.checkedThread(lambda: 1 / 0)
        thread.start()
        self.assertRaisesRegex(AssertionError, "division", thread.join)

    def test_devices_messages_and_streams(self):
        self.assertDeviceEqual(tf.ones(1).device, "/cpu:0")
        shape = tensor_shape_pb2.TensorShapeProto(dim=[{"size": 2}])
        self.assertProtoEquals("dim { size: 2 }", shape)
        self.assertRaises(AssertionError, self.assertProtoEquals, "dim { size: 3 }", shape)
        with self.captureWritesToStream(sys.__stderr__) as captured:
            os.write(2, b"hello")
        self.assertEqual(captured.contents(), "hello")
        self.assertTrue(os.path.isdir(self.get_temp_dir()))
        self.assertEqual(tf.test.is_cpu_target_available("x86"), os.uname().machine == "x86_64")


_PROGRAM = """
import tensorflow as tf
class Tests(tf.test.TestCase):
    @tf.test.disable_with_predicate(lambda: True, "not now")
    def test_skipped(self): self.fail()
    @tf.test.disable_with_predicate(lambda: False, "")
    def test_failing(self): self.assertAllEqual(1, 2)
tf.test.main()
"""


def test_main_runs_and_skips(tmp_path):
    (tmp_path / "program.py").write_text(_PROGRAM)
    environment = {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, tmp_path / "program.py"], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 1
    assert "failures=1, skipped=1" in done.stderr
