"""The `benchproof` command: what has to happen before there is a folder to run Snakemake in."""

import argparse
import shlex
import sys
from pathlib import Path

from benchproof import __version__
from benchproof.core.errors import StudyError
from benchproof.runtime.scaffold import FILES, init


def main() -> None:
    arguments = _parser().parse_args()
    try:
        sys.exit(arguments.command(arguments))
    except (StudyError, OSError) as error:
        sys.exit(f"benchproof: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="benchproof", description="Can an LLM evaluation be trusted?")
    parser.add_argument("--version", action="version", version=f"benchproof {__version__}")
    commands = parser.add_subparsers(title="commands", required=True)

    start = commands.add_parser("init", help="start a study in a folder; no file is overwritten")
    start.add_argument("folder", type=Path)
    start.set_defaults(command=_init)

    again = commands.add_parser("replay", help="rebuild an archived study offline, and compare its results")
    again.add_argument("archive", type=Path)
    again.add_argument(
        "folder", type=Path, nargs="?", default="replay", help="new or empty (default: replay)"
    )
    again.add_argument("--cores", type=int, default=8, help="passed to Snakemake (default: 8)")
    again.set_defaults(command=_replay)
    return parser


def _init(arguments: argparse.Namespace) -> int:
    written = init(arguments.folder)
    for name in FILES:
        print(f"{'Wrote' if name in written else 'Kept your'} {arguments.folder / name}")
    if ".gitignore" not in written:
        print("See that .gitignore lists .env, the file for your keys.")
    print(f"\nNext: cd {shlex.quote(str(arguments.folder))} && snakemake --cores 8")
    return 0


def _replay(arguments: argparse.Namespace) -> int:
    from benchproof.runtime.archive.replay import (
        replay,  # Loads every audit's config, which `init` does not need.
    )

    comparison = replay(arguments.archive, arguments.folder, arguments.cores)
    print(comparison)
    return 0 if comparison.identical else 1
