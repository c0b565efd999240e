"""`tf.test.TestCase`."""

from __future__ import annotations

import contextlib
import os
import random
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.framework.device_spec import canonical_name
from tensorflow.python.graph import default_graph
from tensorflow.python.graph.session import Session, get_default_session
from tensorflow.python.test_case.array_assertions import ArrayAssertions
from tensorflow.python.test_case.evaluation import evaluate

_SEED = 87654321


class _CheckedThread(threading.Thread):
    """A thread whose exception fails the test that joins it."""

    error: Exception | None = None
    was_joined = False

    def run(self) -> None:
        try:
            super().run()
        except Exception as error:
            self.error = error

    def join(self, timeout: float | None = None) -> None:
        super().join(timeout)
        self.was_joined = not self.is_alive()
        if self.error is not None:
            raise AssertionError(f"Error in a checked thread: {self.error}") from self.error


class _CapturedWrites:
    def __init__(self, path: Path) -> None:
        self.contents = path.read_text


class TestCase(ArrayAssertions):
    """A base class for tests. Each starts with fixed seeds and an empty default graph."""

    def __init__(self, methodName: str = "runTest") -> None:
        super().__init__(methodName)
        self._folder: str | None = None
        self._cached_session: Session | None = None

    def setUp(self) -> None:
        """Seeds the generators of Python, NumPy and TensorFlow."""
        super().setUp()
        random.seed(_SEED)
        np.random.seed(_SEED)
        default_graph.reset_default_graph()
        tf.random.set_seed(_SEED)

    def get_temp_dir(self) -> str:
        """Returns this test's own folder, which is removed after it."""
        if self._folder is None:
            self._folder = self.enterContext(tempfile.TemporaryDirectory())
        return self._folder

    def evaluate(self, tensors: Any) -> Any:
        """Returns the same structure, with NumPy values in place of tensors."""
        return evaluate(tensors, get_default_session() or self._cached_session)

    def _new_session(self, graph: Any, config: Any, force_gpu: bool) -> Session:
        if force_gpu and not tf.config.list_logical_devices("GPU"):
            raise tf.errors.InvalidArgumentError(
                None, None, "force_gpu is set, but there is no GPU."
            )
        return Session(graph=graph, config=config)

    @contextlib.contextmanager
    def session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = True, force_gpu: bool = False
    ) -> Iterator[Any]:
        """Within the block, a new session is the default. In eager mode, ops just run."""
        if graph is None and tf.executing_eagerly():
            yield _EagerSession()
            return
        with self._new_session(graph, config, force_gpu) as session:
            yield session

    @contextlib.contextmanager
    def cached_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = True, force_gpu: bool = False
    ) -> Iterator[Any]:
        """As `session`, but it is the same one throughout a test."""
        if graph is None and tf.executing_eagerly():
            yield _EagerSession()
            return
        if self._cached_session is None:
            self._cached_session = self._new_session(graph, config, force_gpu)
            self.addCleanup(self._cached_session.close)
        session = self._cached_session
        if graph is not None and graph is not session.graph:
            raise ValueError(
                "The cached session has another graph. Use self.session() for this one."
            )
        with session.graph.as_default(), session.as_default():
            yield session

    def checkedThread(
        self, target: Callable[..., Any], args: Any = None, kwargs: Any = None
    ) -> threading.Thread:
        """Returns a thread whose failure is the test's. It must be started and joined."""
        thread = _CheckedThread(target=target, args=args or (), kwargs=kwargs)
        self.addCleanup(lambda: self.assertTrue(thread.was_joined, "A thread was not joined."))
        return thread

    @contextlib.contextmanager
    def captureWritesToStream(self, stream: Any) -> Iterator[Any]:
        """Collects what is written to a stream's file. The result's `contents()` returns it."""
        descriptor, path = tempfile.mkstemp(dir=self.get_temp_dir())
        stream.flush()
        original = os.dup(stream.fileno())
        os.dup2(descriptor, stream.fileno())
        try:
            yield _CapturedWrites(Path(path))
        finally:
            stream.flush()
            os.dup2(original, stream.fileno())
            os.close(original)
            os.close(descriptor)

    @contextlib.contextmanager
    def assertRaisesWithPredicateMatch(  # type: ignore[override]
        self, exception_type: Any, expected_err_re_or_predicate: Any
    ) -> Iterator[None]:
        """The block raises an exception that a predicate accepts, or that a pattern is found in."""
        with self.assertRaises(exception_type) as caught:
            yield
        expected, error = expected_err_re_or_predicate, caught.exception
        matches = expected(error) if callable(expected) else re.search(expected, str(error))
        self.assertTrue(matches, f"The exception is not the expected one: {error!r}")

    def assertRaisesOpError(self, expected_err_re_or_predicate: Any) -> Any:
        """The block raises a matching `tf.errors.OpError`."""
        return self.assertRaisesWithPredicateMatch(tf.errors.OpError, expected_err_re_or_predicate)

    def assertRaisesIncompatibleShapesError(
        self, exception_type: Any = tf.errors.InvalidArgumentError
    ) -> Any:
        """The block fails since shapes do not broadcast."""
        return self.assertRaisesWithPredicateMatch(
            exception_type, "(?i)incompatible shapes|broadcast"
        )

    def assertDeviceEqual(self, device1: str, device2: str, msg: Any = None) -> None:
        """Two names stand for the same device."""
        self.assertEqual(canonical_name(device1), canonical_name(device2), msg)

    def assertProtoEquals(
        self,
        expected_message_maybe_ascii: Any,
        validate_message: Any,
        msg: Any = None,
        relative_tolerance: float | None = None,
    ) -> None:
        """A message equals another, which may be given in the text format."""
        from google.protobuf import json_format, text_format

        expected = expected_message_maybe_ascii
        if isinstance(expected, (str, bytes)):
            expected = text_format.Parse(expected, type(validate_message)())
        self.assertIs(type(expected), type(validate_message), msg)
        wanted, found = map(json_format.MessageToDict, (expected, validate_message))
        self.assertAllClose(wanted, found, rtol=relative_tolerance or 0, atol=0, msg=msg)


class _EagerSession:
    """What a test gets in place of a session in eager mode."""

    def run(self, fetches: Any, feed_dict: Any = None) -> Any:
        if feed_dict:
            raise RuntimeError("In eager mode there is nothing to feed.")
        return evaluate(fetches)
