"""Top-level names for Fourier transforms, which are the ops themselves."""

from tensorflow.python.signal.fourier_ops import fftnd as fftnd
from tensorflow.python.signal.fourier_ops import ifftnd as ifftnd
from tensorflow.python.signal.fourier_ops import irfftnd as irfftnd
from tensorflow.python.signal.fourier_ops import rfftnd as rfftnd
