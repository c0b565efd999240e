"""Names of `tf.distribute` that may change."""

from tensorflow.python.distribute.options import (
    CommunicationImplementation as CommunicationImplementation,
)
from tensorflow.python.distribute.options import CommunicationOptions as CommunicationOptions
from tensorflow.python.distribute.options import ValueContext as ValueContext
from tensorflow.python.distribute.unsupported import TPUStrategy as TPUStrategy
from tensorflow.python.distribute.workers import multi_worker as _multi_worker

CollectiveCommunication = CommunicationImplementation
MultiWorkerMirroredStrategy = _multi_worker.ExperimentalMultiWorkerMirroredStrategy
