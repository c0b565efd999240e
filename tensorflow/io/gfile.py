"""`tf.io.gfile`: files and directories, on any file system."""

from tensorflow.python.files.gfile import copy as copy
from tensorflow.python.files.gfile import exists as exists
from tensorflow.python.files.gfile import get_registered_schemes as get_registered_schemes
from tensorflow.python.files.gfile import glob as glob
from tensorflow.python.files.gfile import isdir as isdir
from tensorflow.python.files.gfile import join as join
from tensorflow.python.files.gfile import listdir as listdir
from tensorflow.python.files.gfile import makedirs as makedirs
from tensorflow.python.files.gfile import mkdir as mkdir
from tensorflow.python.files.gfile import remove as remove
from tensorflow.python.files.gfile import rename as rename
from tensorflow.python.files.gfile import rmtree as rmtree
from tensorflow.python.files.gfile import stat as stat
from tensorflow.python.files.gfile import walk as walk
from tensorflow.python.files.open_file import GFile as GFile
