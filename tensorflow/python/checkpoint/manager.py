"""`tf.train.CheckpointManager`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import Any

from tensorflow.python.bindings import _core
from tensorflow.python.checkpoint import state_file
from tensorflow.python.checkpoint.checkpoint import Checkpoint
from tensorflow.python.checkpoint.options import CheckpointOptions
from tensorflow.python.files import gfile
from tensorflow.python.files.paths import Path, to_text


def _integer(value: Any) -> int:
    with _core.TraceScope(None):
        return int(value.numpy() if hasattr(value, "numpy") else value)


class CheckpointManager:
    """Numbers the checkpoints of a directory, and removes the old ones.

    It takes over those that an earlier manager left there.

    Args:
      checkpoint: What to save.
      directory: Where to save it.
      max_to_keep: How many of the newest to keep, or None for all.
      keep_checkpoint_every_n_hours: Also keeps one for good at this interval.
      checkpoint_name: What the names of the files start with.
      step_counter: The variable that counts steps, for `checkpoint_interval`.
      checkpoint_interval: The least number of steps between two checkpoints.
      init_fn: What `restore_or_initialize` calls if there is no checkpoint.
      last_checkpoint_step: The step from which the first interval counts.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: Path,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
        step_counter: Any = None,
        checkpoint_interval: int | None = None,
        init_fn: Callable[[], Any] | None = None,
        last_checkpoint_step: int | None = None,
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"`max_to_keep` must be positive or None, not {max_to_keep}.")
        if checkpoint_interval is not None and step_counter is None:
            raise ValueError("`checkpoint_interval` needs a `step_counter`.")
        self._checkpoint = checkpoint
        self._directory = directory
        self._max_to_keep = max_to_keep
        self._keep_checkpoint_every_n_hours = keep_checkpoint_every_n_hours
        self._checkpoint_prefix = gfile.join(directory, checkpoint_name)
        self._step_counter = step_counter
        self._checkpoint_interval = checkpoint_interval
        self._init_fn = init_fn
        self._last_checkpoint_step = last_checkpoint_step
        self._latest: str | None = None
        # When each checkpoint that may yet be removed was saved, the oldest first.
        self._times: dict[str, float] = {}
        now = time.time()
        self._last_preserved = now - 1
        if (state := state_file.get_checkpoint_state(directory)) is not None:
            self._latest = state.model_checkpoint_path
            self._last_preserved = min(state.last_preserved_timestamp, now)
            listed = zip(state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps)
            for prefix, saved in listed:
                if min(saved, now) > self._last_preserved:
                    self._times[prefix] = min(saved, now)

    @property
    def checkpoint(self) -> Checkpoint:
        """What is saved."""
        return self._checkpoint

    @property
    def directory(self) -> Path:
        """Where it is saved."""
        return self._directory

    @property
    def checkpoint_interval(self) -> int | None:
        """The least number of steps between two checkpoints."""
        return self._checkpoint_interval

    @property
    def latest_checkpoint(self) -> str | None:
        """The prefix of the newest checkpoint, or None."""
        return self._latest

    @property
    def checkpoints(self) -> list[str]:
        """The prefixes from the oldest to the newest, without those that are kept for good."""
        return list(self._times)

    def _record(self) -> None:
        times = list(self._times.values())
        state_file.record(to_text(self._directory), self.checkpoints, times, self._last_preserved)

    def _remove_old(self) -> None:
        if self._max_to_keep is None or len(self._times) <= self._max_to_keep:
            return
        hours = self._keep_checkpoint_every_n_hours
        for prefix in self.checkpoints[: -self._max_to_keep]:
            saved = self._times.pop(prefix)
            if hours and saved - hours * 3600 >= self._last_preserved:
                self._last_preserved = saved
            else:
                state_file.remove_checkpoint(prefix)
        self._record()

    def save(
        self,
        checkpoint_number: Any = None,
        check_interval: bool = True,
        options: CheckpointOptions | None = None,
    ) -> str | None:
        """Writes a checkpoint and returns its prefix, or None if it is too soon for another.

        It is numbered by `save_counter` unless a number is given. Old ones are removed only once it
        is on disk and listed.
        """
        options = options or CheckpointOptions()
        step = self._last_checkpoint_step
        if self._checkpoint_interval is not None:
            last, step = step, _integer(self._step_counter)
            if step == last:
                return None
            if last is not None and check_interval and step < last + self._checkpoint_interval:
                return None
        count = self._checkpoint._count_save()
        number = count if checkpoint_number is None else _integer(checkpoint_number)
        prefix = f"{self._checkpoint_prefix}-{number}"
        self._checkpoint._write(prefix, options)
        self._last_checkpoint_step, self._latest = step, prefix
        # If it were also listed under another spelling, it would be removed as an old one.
        path = os.path.abspath(prefix)
        self._times = {p: saved for p, saved in self._times.items() if os.path.abspath(p) != path}
        self._times[prefix] = time.time()
        self._record()
        self._remove_old()
        options._announce(prefix)
        return prefix

    def restore_or_initialize(self) -> str | None:
        """Restores the newest checkpoint and returns its prefix, or else calls `init_fn`."""
        if self._latest is not None:
            self._checkpoint.restore(self._latest)
            if self._checkpoint_interval is not None:
                self._last_checkpoint_step = _integer(self._step_counter)
        elif self._init_fn is not None:
            self._init_fn()
        return self._latest

    def sync(self) -> None:
        """Waits for saves that are under way."""
        self._checkpoint.sync()
