"""The program `saved_model_cli`, which shows, runs and scans saved models."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from tensorflow.python.framework import errors
from tensorflow.python.saved_model_cli import running, scanning, showing

_UNSUPPORTED_SWITCHES = ("tf_debug", "init_tpu", "use_tfrt")


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "1", "false", "0"):
        raise argparse.ArgumentTypeError(f"{text!r} is neither true nor false")
    return text.lower() in ("true", "1")


def _add_switch(parser: argparse.ArgumentParser, name: str, meaning: str) -> None:
    """Takes --name, --name=false and --noname."""
    parser.add_argument(
        f"--{name}", nargs="?", type=_truth, const=True, default=False, help=meaning
    )
    parser.add_argument(f"--no{name}", dest=name, action="store_false", help=argparse.SUPPRESS)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("saved_model_cli", description="Looks into a SavedModel.")
    commands = parser.add_subparsers(required=True, metavar="command")

    def command(function: object, name: str, meaning: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=meaning, description=meaning)
        added.set_defaults(command=function)
        added.add_argument("--dir", required=True, help="The model's folder.")
        added.add_argument(
            "--tag_set", required=name == "run", help="The tags of one graph, with commas between."
        )
        return added

    show = command(showing.show, "show", "Lists the graphs, their signatures or one of those.")
    show.add_argument("--signature_def", help="The key of a signature.")
    _add_switch(show, "all", "Shows everything.")
    _add_switch(show, "list_ops", "Lists the graph's ops.")

    run = command(running.run, "run", "Calls a signature, and prints its results.")
    run.add_argument("--signature_def", required=True, help="The key of the signature.")
    run.add_argument("--inputs", default="", help="key=file.npy;key=file.npz[name]")
    run.add_argument(
        "--input_exprs", default="", help="key=[[1, 2]];key='text', as Python literals"
    )
    run.add_argument("--input_examples", default="", help="key=[{'feature': [1, 2]}], as Examples")
    run.add_argument("--outdir", help="A folder in which to save each result as <key>.npy.")
    _add_switch(run, "overwrite", "Replaces the files that are in --outdir.")
    _add_switch(run, "allow_io", "Lets the model use files outside its folder.")
    run.add_argument("--worker", help="Not supported.")
    for name in _UNSUPPORTED_SWITCHES:
        _add_switch(run, name, "Not supported.")

    scan = command(scanning.scan, "scan", "Lists the ops that are missing, and those that do I/O.")
    scan.add_argument("--op_denylist", help="The ops to look for, with commas between.")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and returns the exit status."""
    parser = _parser()
    arguments = parser.parse_args(argv)
    for name in ("worker", *_UNSUPPORTED_SWITCHES):
        if getattr(arguments, name, None):
            parser.error(f"--{name} is not supported")
    try:
        arguments.command(arguments)
    except (errors.OpError, OSError, TypeError, ValueError) as error:
        print(f"saved_model_cli: {type(error).__name__}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
