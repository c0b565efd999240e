"""AutoGraph rewrites Python control flow so that it can depend on symbolic tensors.

`api` is the entry point. `source` finds a function's syntax tree and `compiler` turns it into new
code through the passes in `rewriting`. That code calls `operators`, which act as Python does on
Python values and hand tensors to `staged_branches` and `staged_loops`.
"""
