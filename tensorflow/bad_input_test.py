"""No call of any op crashes, hangs, or fails other than by refusing its arguments.

RILLFLOW_FUZZ_CALLS sets the number of calls in all, and RILLFLOW_FUZZ_SEED their seed. With
RILLFLOW_FUZZ_OPS, a regular expression, only those ops get their share of the same calls.
"""

import os
import re
from pathlib import Path

from tensorflow.python.bindings import _core
from tensorflow.python.testing.bad_calls.harvest import harvest
from tensorflow.python.testing.bad_calls.sandbox import Sandbox
from tensorflow.python.testing.bad_calls.search import Search
from tensorflow.python.testing.bad_calls.valid_calls import valid_calls

CALLS = int(os.environ.get("RILLFLOW_FUZZ_CALLS", "15000"))
SEED = int(os.environ.get("RILLFLOW_FUZZ_SEED", "0"))
OPS = os.environ.get("RILLFLOW_FUZZ_OPS", ".*")

# It has no arguments, and stops the threads of tf.data for good, since the process is ending.
LEFT_OUT = {"_PauseDataWorkers"}
NEVER_ACCEPTED = {
    "CheckPinned": "It needs a GPU's pinned memory.",
    "CollectiveBcastRecv": "It needs a sender on another thread.",
    "CollectiveBcastRecvV2": "It needs a sender on another thread.",
    "CudnnRNN": "It has no CPU kernel.",
    "Placeholder": "It stands for a value that is fed.",
    "TPUReplicatedInput": "It runs only on a parallel device.",
    "TPUReplicatedOutput": "It runs only on a parallel device.",
}


def test_wrong_calls_are_refused(tmp_path, capsys):
    harvested = harvest(Path(__file__).with_name("python"), most_per_op=1 + CALLS // 20_000)
    names = [name for name in _core.op_names() if name not in LEFT_OUT]
    valid = {name: harvested.get(name) or valid_calls(name) for name in names}
    chosen = [name for name in names if re.fullmatch(OPS, name)]
    with capsys.disabled():
        found = Search(valid, CALLS, SEED, Sandbox(tmp_path)).run(chosen)
        print(
            f"\nSeed {SEED}: {found.calls} calls of {len(chosen)} ops, {found.thorough} of them"
            f" also traced. {len(chosen) - len(found.never_accepted)} ops accepted"
            f" {found.accepted} calls. {len(found.faults)} faults."
        )
    assert not found.faults, "The faults are listed above."
    shallow = [name for name in found.never_accepted if name not in NEVER_ACCEPTED]
    assert not shallow, "These need a call in valid_calls.py: " + " ".join(shallow)
