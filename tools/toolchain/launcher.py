"""Replaces this process with the pinned Bazel."""

from __future__ import annotations

import hashlib
import os
import platform
import shlex
import sys
from pathlib import Path
from typing import NoReturn

from tools.toolchain import cache, debian, environments, rule_sets


def _host_settings() -> Path:
    """Returns a bazelrc file with the flags that hold this machine's paths."""
    lines = [f"build {shlex.quote(f'--disk_cache={cache.root()}/actions')}"]
    if not sys.stderr.isatty():  # A log gets new lines where a terminal redraws one.
        lines.append("common --show_progress_rate_limit=15")
    if debian.available() and os.environ.get("RILLFLOW_RULE_SETS") != "registry":
        lines += [f"common {shlex.quote(flag)}" for flag in rule_sets.bazel_flags()]
    text = "\n".join(lines) + "\n"
    path = cache.root() / f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.bazelrc"
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(text)
        draft.replace(path)
    return path


def main(arguments: list[str]) -> NoReturn:
    """Installs what is missing, then runs Bazel with `arguments`."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit(f"rillflow: builds on x86-64 Linux only, not {platform.machine()} {sys.platform}")
    try:
        prefix = environments.ensure_conda("bazel")
        settings = _host_settings()
    except cache.SetupError as error:
        sys.exit(f"rillflow: {error}")

    # Programs under `bazel run` inherit this environment, and must not see the user's packages.
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONHOME")}
    environment.update(
        JAVA_HOME=str(prefix / "lib" / "jvm"),
        PYTHONNOUSERSITE="1",
        RILLFLOW_HOST_PYTHON=sys.executable,
    )
    # `bin/bazel` is a wrapper that splits arguments at spaces. Bazel's helper programs find their
    # libraries relative to the output root, so that must lie at this place in the prefix.
    bazel = str(prefix / "bin" / "bazel-real")
    startup = [f"--output_user_root={prefix}/share/bazel", f"--bazelrc={settings}"]
    if arguments == ["--version"]:
        startup = []
    os.execve(bazel, [bazel, *startup, *arguments], environment)
