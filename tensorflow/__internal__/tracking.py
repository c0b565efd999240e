"""The object graph that checkpoints and saved models walk."""

from tensorflow.python.trackable.autotrackable import AutoTrackable as AutoTrackable
from tensorflow.python.trackable.base import Trackable as Trackable
from tensorflow.python.trackable.base import TrackableReference as TrackableReference
from tensorflow.python.trackable.base import (
    no_automatic_dependency_tracking as no_automatic_dependency_tracking,
)
from tensorflow.python.trackable.data_structures import (
    TrackableDataStructure as TrackableDataStructure,
)
from tensorflow.python.trackable.data_structures import (
    sticky_attribute_assignment as sticky_attribute_assignment,
)
from tensorflow.python.trackable.data_structures import wrap_or_unwrap as wrap  # noqa: F401
