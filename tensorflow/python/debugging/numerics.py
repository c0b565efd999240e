"""Finding infinities and NaNs."""

from __future__ import annotations

import traceback

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.framework.conversion import get_static_value
from tensorflow.python.framework.source_files import is_own_file
from tensorflow.python.framework.tensor import Tensor, TensorLike

# These only pass values on, or have had the ops inside them checked.
_UNCHECKED = ("Identity", "PartitionedCall", "If", "Case", "While")


def check_numerics(tensor: TensorLike, message: str, name: str | None = None) -> Tensor:
    """Returns `tensor`, or raises an InvalidArgumentError if it or its gradient is not finite."""
    return raw.CheckNumerics(tensor, message, name=name)


def assert_all_finite(x: TensorLike, message: str, name: str | None = None) -> Tensor:
    """Returns `x`, or raises an InvalidArgumentError if it holds an infinity or a NaN."""
    return check_numerics(x, message, name)


def _user_stack(height: int, path_length: int) -> str:
    frames = [frame for frame in traceback.extract_stack() if not is_own_file(frame.filename)]
    return "".join(
        f'\n  File "{frame.filename[-path_length:]}", line {frame.lineno}, in {frame.name}'
        for frame in frames[-height:]
    )


def enable_check_numerics(stack_height_limit: int = 30, path_length_limit: int = 50) -> None:
    """Makes this thread's differentiable ops raise an InvalidArgumentError on an infinity or NaN.

    That holds for eager ops and for functions that are traced from now on. The error shows where
    the op was made, with so many frames and so many characters of each path.
    """

    def check(op_name: str, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        if op_name.removeprefix("Stateless").removeprefix("Stateful") in _UNCHECKED:
            return
        for number, output in enumerate(outputs):
            if not output.dtype.is_floating or _is_known_finite(output):
                continue
            shapes = ", ".join(f"{x.dtype.name}{x.shape}" for x in inputs)
            raw.CheckNumericsV2(
                output,
                f'Detected Infinity or NaN in output {number} of the op "{op_name}" on [{shapes}], '
                f"made at{_user_stack(stack_height_limit, path_length_limit)}\n",
            )

    disable_check_numerics()
    observer = _core.observer(check)
    observer.start()
    _core.exchange_standing_recorder(observer)


def _is_known_finite(tensor: Tensor) -> bool:
    value = get_static_value(tensor)
    return value is not None and bool(np.isfinite(value).all())


def disable_check_numerics() -> None:
    """Undoes `enable_check_numerics`, except in functions that were traced meanwhile."""
    observer = _core.exchange_standing_recorder(None)
    if observer is not None:
        observer.stop()
