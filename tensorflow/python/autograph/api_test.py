"""Which callables are converted, and what they keep of the original."""

import functools
import gc
import json
import linecache
import sys
import threading
import traceback
import warnings
import weakref

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.autograph import api, compiler, diagnostics, directives, source
from tensorflow.python.autograph.protocol import RUNTIME


def caller_is_converted():
    return RUNTIME in sys._getframe(1).f_code.co_freevars


def probe(*args, **kwargs):
    return caller_is_converted(), args, kwargs


def call(function, *args):
    return function(*args)


def logged(function):
    @functools.wraps(function)
    def wrapper(*args):
        return "logged", function(*args)

    return wrapper


@logged
@logged
def decorated():
    return caller_is_converted()


class Base:
    def describe(self, n):
        return [n]


class Child(Base):
    __limit = 2

    def describe(self, n):
        __extra = 0
        if n > self.__limit:
            __extra = Child.__limit
            return super().describe(n + __extra)
        return caller_is_converted()

    def __call__(self):
        return caller_is_converted()

    @classmethod
    def make(cls):
        return cls, caller_is_converted()


def define(text, filename):
    scope = {"caller_is_converted": caller_is_converted}
    exec(compile(text, str(filename), "exec"), scope)
    return scope["f"]


@pytest.mark.parametrize("run", [lambda f: api.convert(f)(), lambda f: api.convert(call)(f)])
def test_kinds_of_callable(run):
    assert run(probe) == (True, (), {})
    assert run(functools.partial(probe, 1, k=2)) == (True, (1,), {"k": 2})
    assert run(Child()) is True
    assert run(Child.make) == (Child, True)
    assert run(decorated) == ("logged", ("logged", True))
    assert run(directives.do_not_convert(probe)) == (False, (), {})
    assert type(run(Child)) is Child


def test_super_and_private_names():
    describe = api.convert(Child().describe)
    assert (describe(1), describe(5)) == (True, [7])


def test_libraries_are_left_alone():
    for function in (json.dumps, np.isscalar, len, directives.do_not_convert):
        assert api.convert(function) is function


def test_not_recursive():
    assert api.to_graph(call, recursive=False)(probe)[0] is False


def test_lambdas_on_one_line():
    first, second, nested = lambda x: x or 1, lambda x: x or 2, lambda x: lambda x=x: x or 3
    assert [api.to_graph(each)(0) for each in (first, second, nested(0))] == [1, 2, 3]
    assert api.to_graph(nested)(0)() == 3


def test_closure_and_defaults_are_shared():
    count = 0

    def bump(seen=[], *, step=2):  # noqa: B006
        nonlocal count
        if step:
            count += step
        seen.append(count)
        return seen

    converted = api.convert(bump)
    converted()
    count += 10
    assert converted(step=1) is bump() == [2, 13, 15]


def test_traceback_points_at_the_users_line():
    def fails(n):
        for i in range(n):
            if i:
                raise KeyError(i)

    with pytest.raises(KeyError) as caught:
        api.convert(fails)(2)
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.filename, last.name, last.line) == (__file__, "fails", "raise KeyError(i)")


def test_notebook_cell(monkeypatch):
    imports, function = "import math\n", "def f():\n  return math.sqrt(4), caller_is_converted()\n"
    lines = (imports + function).splitlines(keepends=True)
    monkeypatch.setitem(linecache.cache, "<cell 1>", (0, None, lines, "<cell 1>"))
    f = define("\n" + function, "<cell 1>")
    exec(imports, f.__globals__)
    assert api.convert(f)() == (2, True)


def test_without_source():
    f = define("def f(explain): return explain()", "<nowhere>")
    assert api.convert(f) is f
    assert "source code (<nowhere>) is not available" in f(api.explain_unconverted)
    with pytest.raises(compiler.ConversionError, match="not available"):
        api.to_graph(f)


def test_edited_file_is_not_used(tmp_path):
    path = tmp_path / "edited.py"
    f = define("def f(x):\n  return abs(x + 1)\n", path)
    path.write_text("def f(x):\n  return abs(x - 1)\n")
    with pytest.warns(RuntimeWarning, match="has changed"):
        assert api.convert(f)(1) == 2


def test_reloaded_file_is_read_again(tmp_path):
    path = tmp_path / "reloaded.py"
    for value in (1, 100):
        path.write_text(f"def f():\n  return {value}, caller_is_converted()\n")
        assert api.convert(define(path.read_text(), path))() == (value, True)


def test_cache_keeps_nothing_alive(tmp_path):
    path = tmp_path / "dropped.py"
    path.write_text("def f():\n  return caller_is_converted()\n")
    f = define(path.read_text(), path)
    assert api.convert(f).__code__ is api.convert(f).__code__
    references = [weakref.ref(each) for each in (f, f.__code__, api.convert(f).__code__)]
    del f
    gc.collect()
    assert [each() for each in references] == [None] * 3


def test_generators_run_as_they_are():
    def generate():
        yield 1

    assert api.convert(generate) is generate


def test_to_code():
    assert "if_statement" in api.to_code(Child.describe)
    compile(api.to_code(Child.describe), "<converted>", "exec")


def test_unsupported_feature():
    with pytest.raises(NotImplementedError, match="LISTS"):
        api.to_graph(probe, experimental_optional_features=directives.Feature.LISTS)


def test_misplaced_loop_options():
    with pytest.raises(ValueError, match="first statement"):
        api.convert(lambda: directives.set_loop_options(maximum_iterations=1))()


def test_verbosity(capsys, monkeypatch):
    monkeypatch.setattr(diagnostics, "_verbosity", None)
    diagnostics.set_verbosity(2, alsologtostdout=True)
    api.convert(lambda x: not x)
    assert "not_(" in capsys.readouterr().out


def test_lambdas_on_one_line_of_which_one_has_starred_parameters():
    first, second = (lambda x: x), (lambda *xs: xs[0] if xs[1] > 0 else -xs[0])
    assert tf.function(second)(first(tf.constant(2)), tf.constant(-1)).numpy() == -2


def test_threads_that_convert_at_once_leave_the_warning_filters_alone(monkeypatch):
    def first(x):
        return x or 1

    def second(x):
        return x or 2

    entered, overlapped = threading.Event(), threading.Event()

    def slow_compile(*args, **kwargs):
        """Unless it is kept out, the second thread enters after the first, and leaves after it."""
        if threading.current_thread() is threads[0]:
            entered.set()
            overlapped.wait(0.05)
        else:
            overlapped.set()
            threads[0].join(0.05)
        return compile(*args, **kwargs)

    monkeypatch.setattr(source, "compile", slow_compile, raising=False)
    before = list(warnings.filters)
    threads = [threading.Thread(target=tf.autograph.to_graph, args=[f]) for f in (first, second)]
    threads[0].start()
    entered.wait()
    threads[1].start()
    for thread in threads:
        thread.join()
    assert warnings.filters == before
