"""`tf.strings`: operations on string tensors."""

from tensorflow.python.debugging.printing import string_format as format  # noqa: F401
from tensorflow.python.strings.elementwise import as_string as as_string
from tensorflow.python.strings.elementwise import length as length
from tensorflow.python.strings.elementwise import lower as lower
from tensorflow.python.strings.elementwise import strip as strip
from tensorflow.python.strings.elementwise import substr as substr
from tensorflow.python.strings.elementwise import to_hash_bucket as to_hash_bucket
from tensorflow.python.strings.elementwise import to_hash_bucket_fast as to_hash_bucket_fast
from tensorflow.python.strings.elementwise import to_hash_bucket_strong as to_hash_bucket_strong
from tensorflow.python.strings.elementwise import to_number as to_number
from tensorflow.python.strings.elementwise import upper as upper
from tensorflow.python.strings.joining import join as join
from tensorflow.python.strings.joining import reduce_join as reduce_join
from tensorflow.python.strings.joining import unsorted_segment_join as unsorted_segment_join
from tensorflow.python.strings.regex import regex_full_match as regex_full_match
from tensorflow.python.strings.regex import regex_replace as regex_replace
from tensorflow.python.strings.splitting import bytes_split as bytes_split
from tensorflow.python.strings.splitting import ngrams as ngrams
from tensorflow.python.strings.splitting import split as split
from tensorflow.python.strings.unicode import unicode_decode as unicode_decode
from tensorflow.python.strings.unicode import (
    unicode_decode_with_offsets as unicode_decode_with_offsets,
)
from tensorflow.python.strings.unicode import unicode_encode as unicode_encode
from tensorflow.python.strings.unicode import unicode_script as unicode_script
from tensorflow.python.strings.unicode import unicode_split as unicode_split
from tensorflow.python.strings.unicode import (
    unicode_split_with_offsets as unicode_split_with_offsets,
)
from tensorflow.python.strings.unicode import unicode_transcode as unicode_transcode
