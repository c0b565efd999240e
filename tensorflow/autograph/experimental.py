"""Directives and options of AutoGraph."""

from tensorflow.python.autograph.directives import Feature as Feature
from tensorflow.python.autograph.directives import do_not_convert as do_not_convert
from tensorflow.python.autograph.directives import set_loop_options as set_loop_options
