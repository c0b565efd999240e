"""What every dataset is: a variant tensor and the specs of its elements. And how to consume one."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tensorflow.python.bindings import _core
from tensorflow.python.data import elements
from tensorflow.python.data.iterator import Iterator, NumpyIterator
from tensorflow.python.data.options import Options, message
from tensorflow.python.data.tracing import trace_with_state
from tensorflow.python.files.paths import to_operand
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.composite_tensor import CompositeTensor
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.trace_state import inside_function
from tensorflow.python.trackable.base import SaveType, Trackable
from tensorflow.python.trackable.resource import CapturableResource

if TYPE_CHECKING:
    from tensorflow.python.data.dataset import Dataset

AUTOTUNE = -1
INFINITE_CARDINALITY = -1
UNKNOWN_CARDINALITY = -2


def int64(value: Any, default: int | None = None) -> Tensor:
    """Converts a count, a size or a seed, for which None stands for `default`."""
    return convert_to_tensor(default if value is None else value, dtypes.int64)


def as_paths(paths: Any) -> Tensor:
    """Converts a path or a list of them, as text or `os.PathLike`, to a string tensor."""
    tensor = convert_to_tensor(to_operand(paths), dtype_hint=dtypes.string)
    if tensor.dtype != dtypes.string:
        raise TypeError(f"Paths must be strings, but are {tensor.dtype.name}.")
    return tensor


def metadata(name: str | None) -> dict[str, Any]:
    """Returns the attribute that holds a stage's name, which is a Metadata message."""
    if not name:
        return {}
    if not name.isidentifier():
        raise ValueError(f"`name` must be a Python identifier, but is {name!r}.")
    return {"metadata": message({1: name.encode()})}


def wrap(variant: Tensor, spec: Any, kind: str, inputs: Sequence[Any] = ()) -> Dataset:
    """Returns the dataset that a variant tensor holds."""
    from tensorflow.python.data.dataset import Dataset

    dataset = Dataset(variant)
    vars(dataset).update(_element_spec=spec, _kind=kind, _input_datasets=tuple(inputs))
    given = [each._options for each in inputs if each._options is not None]
    if given:
        dataset._options = given[0] if len(given) == 1 else functools.reduce(Options.merge, given)
    return dataset


def build(
    op: str, spec: Any, *arguments: Any, name: str | None = None, **attributes: Any
) -> Dataset:
    """Applies a dataset op. An argument may be a dataset, a list of them, or an op to apply."""
    make = getattr(raw, op)
    declared = elements.output_attributes(spec)
    given = {key: value for key, value in declared.items() if key in make.keywords}
    given |= attributes | metadata(name)

    def apply(variant_of: Callable[[DatasetBase], Tensor]) -> Tensor:
        return make(*_operands(arguments, variant_of), **given)

    inputs: list[DatasetBase] = []

    def note(dataset: DatasetBase) -> Tensor:
        inputs.append(dataset)
        return dataset._variant_tensor

    dataset = wrap(apply(note), spec, "_" + op[: op.index("Dataset")] + "Dataset", inputs)
    dataset._reapply, dataset._function = apply, attributes.get("f")
    return dataset


def _operands(arguments: Sequence[Any], variant_of: Callable[[DatasetBase], Tensor]) -> list[Any]:
    def operand(argument: Any) -> Any:
        if isinstance(argument, DatasetBase):
            return variant_of(argument)
        if type(argument) is list:
            return _operands(argument, variant_of)
        return argument() if callable(argument) else argument

    return list(map(operand, arguments))


def _rebuilt(dataset: DatasetBase) -> Tensor:
    """Applies the ops of a whole pipeline again."""
    return dataset._reapply(_rebuilt) if dataset._reapply else dataset._variant_tensor


class _SavedPipeline(CapturableResource):
    """Lets a saved model make a dataset again, for the functions that have captured it."""

    def __init__(self, dataset: DatasetBase) -> None:
        self._dataset = dataset
        self._resource_handle = dataset._variant

    def _create_resource(self) -> Tensor:
        return _rebuilt(self._dataset)


class DatasetBase(Trackable, CompositeTensor):
    """The state of a dataset, and the methods that consume it."""

    _element_spec: Any
    _kind: str | None = None
    _options: Options | None = None
    _input_datasets: tuple[Any, ...] = ()
    _reapply: Callable[[Callable[[DatasetBase], Tensor]], Tensor] | None = None
    # For sharding by file: the stage's native function, or a reader's paths and how it reads them.
    _function: Any = None
    _files: tuple[Tensor, Callable[[Tensor], Dataset]] | None = None
    _is_captured = False

    def __init__(self, variant_tensor: Tensor) -> None:
        self._variant = variant_tensor

    @property
    def _variant_tensor(self) -> Tensor:
        if not _core.executing_eagerly():
            self._is_captured = True
        return self._variant

    def _trackable_children(
        self, save_type: str = SaveType.CHECKPOINT, cache: Any = None, **kwargs: Any
    ) -> dict[str, Any]:
        """A model holds a pipeline and its data only if a function may need them."""
        if save_type != SaveType.SAVEDMODEL or not (self._is_captured and self._reapply):
            return {}
        return {"_variant_tracker": _SavedPipeline(self)}

    def _become(self, dataset: DatasetBase) -> None:
        """The constructor of a class that is a pipeline of other datasets."""
        vars(self).update(vars(dataset), _kind=type(self)._kind)

    def _then(self, op: str, *arguments: Any, **attributes: Any) -> Dataset:
        """A stage after this one, with the same kind of elements."""
        return build(op, self.element_spec, self, *arguments, **attributes)

    def _described_as(self, spec: Any) -> Dataset:
        """The same flat tensors, taken for elements of another spec."""
        dataset = wrap(self._variant_tensor, spec, self._kind or "_Dataset", [self])
        dataset._reapply = self._reapply
        return dataset

    def _inputs(self) -> list[Any]:
        return list(self._input_datasets)

    @property
    def element_spec(self) -> Any:
        """The specs of an element's components, nested as they are."""
        return self._element_spec

    def __repr__(self) -> str:
        return f"<{self._kind or type(self).__name__} element_spec={self.element_spec!r}>"

    def __iter__(self) -> Iterator:
        if not _core.executing_eagerly() and not inside_function():
            raise RuntimeError("A dataset can be iterated only eagerly, or inside a tf.function.")
        return Iterator._over(self)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        if not _core.executing_eagerly():
            raise TypeError("A dataset has a length only in eager mode. Use `cardinality()`.")
        count = int(self.cardinality())
        if count < 0:
            is_infinite = count == INFINITE_CARDINALITY
            raise TypeError(f"The dataset {'is infinite' if is_infinite else 'length is unknown'}.")
        return count

    def as_numpy_iterator(self) -> NumpyIterator:
        """Returns an iterator over the elements, with NumPy arrays in place of tensors."""
        if not _core.executing_eagerly():
            raise RuntimeError("`as_numpy_iterator()` is only supported in eager mode.")
        return NumpyIterator(self)

    def cardinality(self) -> Tensor:
        """Returns the number of elements, `INFINITE_CARDINALITY` or `UNKNOWN_CARDINALITY`."""
        return raw.DatasetCardinality(self._variant_tensor)

    def fingerprint(self) -> Tensor:
        """Returns a uint64 that is equal for pipelines of the same stages, functions and data."""
        return raw.DatasetFingerprint(self._variant_tensor)

    def options(self) -> Options:
        """Returns the options of this dataset and its inputs. They cannot be changed."""
        return Options()._merged(self._options or Options(), frozen=True)

    def with_options(self, options: Options, name: str | None = None) -> Dataset:
        """Sets options for the whole pipeline. Later ones override earlier ones."""
        merged = self.options().merge(options)
        dataset = self._then("OptionsDataset", serialized_options=merged._serialized(), name=name)
        dataset._options = merged
        return dataset

    def apply(self, transformation_func: Callable[[Any], Dataset]) -> Dataset:
        """Returns `transformation_func(self)`, so that custom steps can be chained."""
        dataset = transformation_func(self)
        if not isinstance(dataset, DatasetBase):
            raise TypeError(f"`transformation_func` must return a dataset, not {dataset!r:.200}.")
        return dataset

    def get_single_element(self, name: str | None = None) -> Any:
        """Returns the only element, or raises `InvalidArgumentError`."""
        attributes = elements.output_attributes(self.element_spec) | metadata(name)
        tensors = raw.DatasetToSingleElement(self._variant_tensor, **attributes)
        return elements.decode(self.element_spec, tensors)

    def reduce(self, initial_state: Any, reduce_func: Any, name: str | None = None) -> Any:
        """Folds the elements into one state, with `state = reduce_func(state, element)`."""
        state = elements.normalize(initial_state)
        traced, spec = trace_with_state(reduce_func, elements.spec_of(state), self.element_spec)
        tensors = raw.ReduceDataset(
            self._variant_tensor,
            elements.encode(spec, state),
            traced.captures,
            f=traced.function,
            **elements.output_attributes(spec),
            **metadata(name),
        )
        return elements.decode(spec, tensors)
