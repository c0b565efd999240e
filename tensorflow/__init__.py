"""Rillflow: an independent implementation of TensorFlow 2."""

import importlib as _importlib
import importlib.util as _finder
import typing as _typing

from tensorflow._api.tensors import *  # noqa: F403
from tensorflow._api.types import *  # noqa: F403
from tensorflow.version import VERSION as __version__  # noqa: F401

# The other modules of `_api`. They are imported in this order, until one has the name that is
# wanted, so a program pays only for what it uses.
_SUBJECTS = (
    "array",
    "math",
    "linalg",
    "reduction",
    "random",
    "function",
    "control_flow",
    "transforms",
    "debugging",
    "graphs",
    "serialization",
    "data",
    "signal",
    "ragged",
    "sparse",
    "nn",
    "concurrency",
    "strings",
    "plugins",
)
_OUT_OF_SCOPE = ("feature_column", "lite", "queue", "tpu")

if _typing.TYPE_CHECKING:
    from tensorflow._api.array import *  # noqa: F403
    from tensorflow._api.concurrency import *  # noqa: F403
    from tensorflow._api.control_flow import *  # noqa: F403
    from tensorflow._api.data import *  # noqa: F403
    from tensorflow._api.debugging import *  # noqa: F403
    from tensorflow._api.function import *  # noqa: F403
    from tensorflow._api.graphs import *  # noqa: F403
    from tensorflow._api.linalg import *  # noqa: F403
    from tensorflow._api.math import *  # noqa: F403
    from tensorflow._api.nn import *  # noqa: F403
    from tensorflow._api.plugins import *  # noqa: F403
    from tensorflow._api.ragged import *  # noqa: F403
    from tensorflow._api.random import *  # noqa: F403
    from tensorflow._api.reduction import *  # noqa: F403
    from tensorflow._api.serialization import *  # noqa: F403
    from tensorflow._api.signal import *  # noqa: F403
    from tensorflow._api.sparse import *  # noqa: F403
    from tensorflow._api.strings import *  # noqa: F403
    from tensorflow._api.transforms import *  # noqa: F403


def _load(subject: str) -> None:
    for name, value in vars(_importlib.import_module(f"{__name__}._api.{subject}")).items():
        if not name.startswith("_"):
            globals().setdefault(name, value)


def __getattr__(name: str) -> _typing.Any:
    """Imports a namespace, such as `tf.nn`, or a subject's top-level names, on first use."""
    if name in _OUT_OF_SCOPE:
        raise AttributeError(f"tf.{name} is not part of Rillflow.")
    if name == "__all__":
        return [public for public in __dir__() if not public.startswith("_")]
    if name.isidentifier() and (name == "__internal__" or not name.startswith("__")):
        if _finder.find_spec(f"{__name__}.{name}"):
            return _importlib.import_module(f"{__name__}.{name}")
        for subject in _SUBJECTS:
            _load(subject)
            if name in globals():
                return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    import pkgutil

    for subject in _SUBJECTS:
        _load(subject)
    namespaces = pkgutil.iter_modules(globals()["__path__"])
    return sorted({*globals(), *(module.name for module in namespaces)} - {"libtensorflow"})
