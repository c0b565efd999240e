"""`tf.audio`: WAV files."""

from tensorflow.python.signal.wav import decode_wav as decode_wav
from tensorflow.python.signal.wav import encode_wav as encode_wav
