"""`tf.profiler.experimental`: taking profiles."""

from tensorflow.python.profiler.session import Profile as Profile
from tensorflow.python.profiler.session import ProfilerOptions as ProfilerOptions
from tensorflow.python.profiler.session import Trace as Trace
from tensorflow.python.profiler.session import start as start
from tensorflow.python.profiler.session import stop as stop
