"""The `benchproof` command. Each subcommand imports its own code, so that the others start at once."""

import argparse
import shlex
import sys
from pathlib import Path

from benchproof import __version__
from benchproof.core.errors import Exit, IncompleteError, StudyError
from benchproof.core.secrets import Secrets
from benchproof.core.text import printable
from benchproof.runtime.scaffold import FILES, init

EXIT_CODES = "Exit codes: 0 complete; 1 a fault, with --strict; 2 bad config or input; 3 incomplete."


def main() -> None:
    words = sys.argv[1:]
    split = words.index("--") if "--" in words and words[0] == "run" else len(words)
    arguments = _parser().parse_args(words[:split], argparse.Namespace(flags=words[split + 1 :]))
    try:
        sys.exit(arguments.command(arguments))
    except (StudyError, OSError) as error:
        print(*map(printable, Secrets().text(f"benchproof: {error}").splitlines()), sep="\n", file=sys.stderr)
        # Only the commands that take --strict keep the code 1 for a fault.
        code = Exit.INCOMPLETE if isinstance(error, IncompleteError) else Exit.BAD_INPUT
        sys.exit(code if "strict" in arguments else 1)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="benchproof", description="Can an LLM evaluation be trusted?")
    parser.add_argument("--version", action="version", version=f"benchproof {__version__}")
    commands = parser.add_subparsers(title="commands", required=True)

    audit = commands.add_parser(
        "audit", help="audit the logs that another tool wrote; it makes no call", epilog=EXIT_CODES
    )
    audit.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="a log, or a folder of them")
    audit.add_argument("--labels", type=Path, metavar="FILE", help="people's votes on some of the pairs")
    audit.add_argument("--study", default="audit", metavar="NAME", help="names the config and the results")
    audit.add_argument("--strict", action="store_true", help="exit with 1 if a verdict is a fault")
    audit.set_defaults(command=_audit)

    run = commands.add_parser(
        "run",
        help="run a study in this folder, and say what it found",
        usage="benchproof run [CONFIG] [--strict] [-- Snakemake's flags]",
        epilog=EXIT_CODES,
    )
    run.add_argument(
        "config", type=Path, nargs="?", help="default: config/config.yaml, or else the control study"
    )
    run.add_argument("--strict", action="store_true", help="exit with 1 if a verdict is a fault")
    run.set_defaults(command=_run)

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
    print(f"\nNext: cd {shlex.quote(str(arguments.folder))} && benchproof run")
    return 0


def _audit(arguments: argparse.Namespace) -> int:
    from benchproof.runtime.audit import run_audit

    return run_audit(arguments.paths, arguments.labels, arguments.study, arguments.strict)


def _run(arguments: argparse.Namespace) -> int:
    from benchproof.runtime.running import run_study

    return run_study(arguments.config, arguments.strict, arguments.flags)


def _replay(arguments: argparse.Namespace) -> int:
    from benchproof.runtime.archive.replay import replay

    comparison = replay(arguments.archive, arguments.folder, arguments.cores)
    print(comparison)
    return 0 if comparison.is_sound else 1


if __name__ == "__main__":
    main()
