"""`tf.data.Options` and the groups of options inside it."""

from __future__ import annotations

import enum
from typing import Any, ClassVar, Self


class AutoShardPolicy(enum.IntEnum):
    """How a distribution strategy divides a dataset among its workers."""

    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


class AutotuneAlgorithm(enum.Enum):
    """TensorFlow's ways to tune a pipeline. All mean the same here."""

    DEFAULT = 0
    HILL_CLIMB = 1
    GRADIENT_DESCENT = 2
    MAX_PARALLELISM = 3
    STAGE_BASED = 4


class ExternalStatePolicy(enum.Enum):
    """What to do about state that an iterator's checkpoint leaves out."""

    WARN = 0
    IGNORE = 1
    FAIL = 2


class _Group:
    """Typed attributes, which are None until they are set. Those that are groups always exist."""

    _TYPES: ClassVar[dict[str, type]] = {}
    _DEFAULTS: ClassVar[dict[str, Any]] = {}
    _ALIASES: ClassVar[dict[str, str]] = {}

    def __init__(self) -> None:
        groups = {name: cls() for name, cls in self._TYPES.items() if issubclass(cls, _Group)}
        vars(self).update(_values=groups, _is_frozen=False)

    def __getattr__(self, name: str) -> Any:
        name = self._ALIASES.get(name, name)
        if name not in self._TYPES:
            raise AttributeError(f"{type(self).__name__} has no option {name!r}.")
        return self._values.get(name, self._DEFAULTS.get(name))

    def __setattr__(self, name: str, value: Any) -> None:
        getattr(self, name)
        name = self._ALIASES.get(name, name)
        if self._is_frozen:
            raise ValueError(
                "The options that a dataset returns cannot be changed. Make new ones, and pass "
                "them to `with_options`."
            )
        if not isinstance(value, self._TYPES[name]):
            raise TypeError(f"{name} must be a {self._TYPES[name].__name__}, but is {value!r}.")
        self._values[name] = value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._TYPES, *self._ALIASES]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            getattr(self, name) == getattr(other, name) for name in self._TYPES
        )

    def _merged(self, other: _Group, frozen: bool = False) -> Self:
        result = type(self)()
        for name, value in (self._values | other._values).items():
            if isinstance(value, _Group):
                value = self._values[name]._merged(value, frozen)
            elif value == self._DEFAULTS.get(name):
                value = getattr(self, name)
            result._values[name] = value
        vars(result)["_is_frozen"] = frozen
        return result


class AutotuneOptions(_Group):
    """Limits on what `AUTOTUNE` chooses: `enabled`, `cpu_budget` and `ram_budget`."""

    _TYPES: ClassVar = {"enabled": bool, "autotune_algorithm": AutotuneAlgorithm} | dict.fromkeys(
        ("cpu_budget", "ram_budget", "initial_parallelism", "min_parallelism"), int
    )


class DistributeOptions(_Group):
    """What distribution strategies read: `auto_shard_policy` and `num_devices`."""

    _TYPES: ClassVar = {"auto_shard_policy": AutoShardPolicy, "num_devices": int}
    _DEFAULTS: ClassVar = {"auto_shard_policy": AutoShardPolicy.AUTO}


class OptimizationOptions(_Group):
    """Switches for TensorFlow's rewrites of pipelines, none of which is made here."""

    _TYPES: ClassVar = dict.fromkeys(
        (
            "apply_default_optimizations",
            "filter_fusion",
            "filter_parallelization",
            "inject_prefetch",
            "map_and_batch_fusion",
            "map_and_filter_fusion",
            "map_fusion",
            "map_parallelization",
            "noop_elimination",
            "parallel_batch",
            "seq_interleave_prefetch",
            "shuffle_and_repeat_fusion",
        ),
        bool,
    )


class ThreadingOptions(_Group):
    """`private_threadpool_size` limits the parallel calls of each stage."""

    _TYPES: ClassVar = {"max_intra_op_parallelism": int, "private_threadpool_size": int}


def _varint(number: int) -> bytes:
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def message(fields: dict[int, int | bytes | None]) -> bytes:
    """Encodes numbers and bytes as the fields of a protocol buffer, which spares importing one."""
    return b"".join(
        _varint(8 * field + 2) + _varint(len(value)) + value
        if isinstance(value, bytes)
        else _varint(8 * field) + _varint(value)
        for field, value in fields.items()
        if value not in (None, b"")
    )


class Options(_Group):
    """Settings for a whole pipeline, such as `deterministic`. Apply them with `with_options`."""

    _TYPES: ClassVar = {
        "autotune": AutotuneOptions,
        "dataset_name": str,
        "deterministic": bool,
        "experimental_distribute": DistributeOptions,
        "experimental_external_state_policy": ExternalStatePolicy,
        "experimental_optimization": OptimizationOptions,
        "experimental_slack": bool,
        "experimental_symbolic_checkpoint": bool,
        "experimental_warm_start": bool,
        "framework_type": list,
        "threading": ThreadingOptions,
    }
    _ALIASES: ClassVar = {
        "experimental_deterministic": "deterministic",
        "experimental_threading": "threading",
    }

    def merge(self, options: Options) -> Options:
        """Returns these options, overridden by those that are set in `options`."""
        if not isinstance(options, Options):
            raise TypeError(f"Expected tf.data.Options, but got {options!r:.200}.")
        return self._merged(options)

    def _serialized(self) -> bytes:
        """Those that the core reads, as an Options message."""
        tuning = self.autotune
        return message(
            {
                1: self.deterministic,
                5: message({2: self.threading.private_threadpool_size}),
                7: message({1: tuning.enabled, 2: tuning.cpu_budget, 3: tuning.ram_budget}),
            }
        )
