"""`tf.saved_model.experimental`."""

from tensorflow.python.saved_model.fingerprints import Fingerprint as Fingerprint
from tensorflow.python.saved_model.fingerprints import read_fingerprint as read_fingerprint
from tensorflow.python.saved_model.options import VariablePolicy as VariablePolicy
from tensorflow.python.trackable.resource import TrackableResource as TrackableResource
