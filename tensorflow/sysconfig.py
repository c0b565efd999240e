"""What a C program or a plugin needs to compile and link against this package."""

from tensorflow.python.plugins.build_flags import CXX11_ABI_FLAG as CXX11_ABI_FLAG
from tensorflow.python.plugins.build_flags import CXX_VERSION as CXX_VERSION
from tensorflow.python.plugins.build_flags import MONOLITHIC_BUILD as MONOLITHIC_BUILD
from tensorflow.python.plugins.build_flags import get_build_info as get_build_info
from tensorflow.python.plugins.build_flags import get_compile_flags as get_compile_flags
from tensorflow.python.plugins.build_flags import get_include as get_include
from tensorflow.python.plugins.build_flags import get_lib as get_lib
from tensorflow.python.plugins.build_flags import get_link_flags as get_link_flags
