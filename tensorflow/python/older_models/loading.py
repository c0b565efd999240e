"""`tf.saved_model.load` for a model of TensorFlow 1, which has a graph and no objects."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.devices.placement import on_device
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.graph.graph import Graph
from tensorflow.python.older_models import sessions
from tensorflow.python.older_models.model import Model, Part
from tensorflow.python.saved_model import constants
from tensorflow.python.saved_model.options import LoadOptions
from tensorflow.python.saved_model.signatures import SignatureMap
from tensorflow.python.structure import nest
from tensorflow.python.trackable.autotrackable import AutoTrackable
from tensorflow.python.trackable.resource import TrackableResource


class _Initializer(TrackableResource):
    """If the model is saved again, this has its tables filled when that one is loaded."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def _create_resource(self) -> Any:
        return raw.VarHandleOp(dtypes.bool, [], debug_name="initializer")

    def _initialize(self) -> None:
        self._model.initialize()


class _OlderModel(AutoTrackable):
    """Has `signatures`, `variables` and `asset_paths`. `prune` makes other functions of it."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.initializer = _Initializer(model)
        self.asset_paths = list(model.assets.values())
        self.variables = [each for each in model.variables.values() if each.is_initialized()]
        self.signatures = SignatureMap(
            {
                key: model.signature(proto)
                for key, proto in sorted(model.meta_graph.signature_def.items())
                if key not in (constants.INIT_OP_SIGNATURE_KEY, "__saved_model_train_op")
            }
        )
        self.tensorflow_version = model.meta_graph.meta_info_def.tensorflow_version
        self.tensorflow_git_version = model.meta_graph.meta_info_def.tensorflow_git_version

    @functools.cached_property
    def graph(self) -> Graph:
        """The model's graph, in which to look for tensors."""
        graph = Graph()
        sessions.add_meta_graph(graph, self._model.meta_graph, "", self._model.confined_to)
        return graph

    def prune(self, feeds: Any, fetches: Any, name: str | None = None) -> Part:
        """Returns the function from tensors of `graph`, or their names, to a nest of others."""
        fed = [self.graph.as_graph_element(x, allow_operation=False) for x in nest.flatten(feeds)]
        names = [getattr(fetch, "name", fetch) for fetch in nest.flatten(fetches, True)]

        def pack(find: Callable[[str], Any]) -> Any:
            return nest.pack_sequence_as(fetches, list(map(find, names)), True)

        specs = {x.name.removesuffix(":0"): (x.name, TensorSpec(x.shape, x.dtype)) for x in fed}
        return Part(self._model, specs, names, pack, len(specs), name)


def load(export_dir: str, meta_graph: Any, options: LoadOptions) -> Any:
    """Restores the variables, runs the initializer, and returns an object with the signatures."""
    with _core.TraceScope(None):
        model = Model(export_dir, meta_graph, options._confines())
        if not options.experimental_skip_checkpoint:
            with on_device(options.experimental_io_device):
                model.restore()
            model.initialize()
        return _OlderModel(model)
