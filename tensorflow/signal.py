"""`tf.signal`: Fourier and cosine transforms, windows and audio features."""

from tensorflow.python.signal.cosine import dct as dct
from tensorflow.python.signal.cosine import idct as idct
from tensorflow.python.signal.cosine import inverse_mdct as inverse_mdct
from tensorflow.python.signal.cosine import mdct as mdct
from tensorflow.python.signal.fourier import fft as fft
from tensorflow.python.signal.fourier import fft2d as fft2d
from tensorflow.python.signal.fourier import fft3d as fft3d
from tensorflow.python.signal.fourier import fftnd as fftnd
from tensorflow.python.signal.fourier import fftshift as fftshift
from tensorflow.python.signal.fourier import ifft as ifft
from tensorflow.python.signal.fourier import ifft2d as ifft2d
from tensorflow.python.signal.fourier import ifft3d as ifft3d
from tensorflow.python.signal.fourier import ifftnd as ifftnd
from tensorflow.python.signal.fourier import ifftshift as ifftshift
from tensorflow.python.signal.fourier import irfft as irfft
from tensorflow.python.signal.fourier import irfft2d as irfft2d
from tensorflow.python.signal.fourier import irfft3d as irfft3d
from tensorflow.python.signal.fourier import irfftnd as irfftnd
from tensorflow.python.signal.fourier import rfft as rfft
from tensorflow.python.signal.fourier import rfft2d as rfft2d
from tensorflow.python.signal.fourier import rfft3d as rfft3d
from tensorflow.python.signal.fourier import rfftnd as rfftnd
from tensorflow.python.signal.frames import frame as frame
from tensorflow.python.signal.frames import overlap_and_add as overlap_and_add
from tensorflow.python.signal.spectrograms import inverse_stft as inverse_stft
from tensorflow.python.signal.spectrograms import inverse_stft_window_fn as inverse_stft_window_fn
from tensorflow.python.signal.spectrograms import (
    linear_to_mel_weight_matrix as linear_to_mel_weight_matrix,
)
from tensorflow.python.signal.spectrograms import (
    mfccs_from_log_mel_spectrograms as mfccs_from_log_mel_spectrograms,
)
from tensorflow.python.signal.spectrograms import stft as stft
from tensorflow.python.signal.windows import hamming_window as hamming_window
from tensorflow.python.signal.windows import hann_window as hann_window
from tensorflow.python.signal.windows import (
    kaiser_bessel_derived_window as kaiser_bessel_derived_window,
)
from tensorflow.python.signal.windows import kaiser_window as kaiser_window
from tensorflow.python.signal.windows import vorbis_window as vorbis_window
