"""Switches that change how every `tf.function` runs."""

from __future__ import annotations

from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.debugging.logs import get_logger

_OFF_SWITCH = "disable_meta_optimizer"
_jit = [""]


def run_functions_eagerly(run_eagerly: bool) -> None:
    """Makes each `tf.function` call its Python function directly, as debugging needs."""
    _core.run_functions_eagerly(bool(run_eagerly))


def functions_run_eagerly() -> bool:
    """Whether each `tf.function` calls its Python function directly."""
    return _core.functions_run_eagerly()


def get_experimental_options() -> dict[str, Any]:
    """Returns the optimizer's options."""
    return {_OFF_SWITCH: not _core.optimization_enabled()}


def set_experimental_options(options: dict[str, Any]) -> None:
    """With `{"disable_meta_optimizer": True}`, graphs run op by op rather than compiled.

    TensorFlow's other options switch single passes, which do not exist apart here. They are
    refused only if they would change results.
    """
    for name, value in options.items():
        if name == _OFF_SWITCH:
            _core.set_optimization_enabled(not value)
        elif name.startswith("auto_mixed_precision") and value:
            raise ValueError(f"The option {name} is not supported. Cast to half precision instead.")
        else:
            get_logger().warning("The optimizer option %s has no effect.", name)


def get_jit() -> str:
    """Returns "autoclustering" if `set_jit` asked for it, and otherwise ""."""
    return _jit[0]


def set_jit(enabled: bool | str) -> None:
    """Asks for functions to be compiled, which they always are."""
    _jit[0] = "autoclustering" if enabled in (True, "autoclustering") else ""
