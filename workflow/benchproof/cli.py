"""The `benchproof` command. Each subcommand imports its own code, so that the others start at once."""

import argparse
import atexit
import gc
import shlex
import sys
from pathlib import Path

from benchproof import __version__
from benchproof.core.errors import Exit, IncompleteError, StudyError
from benchproof.core.results import MARGIN
from benchproof.core.secrets import Secrets
from benchproof.core.text import printable
from benchproof.runtime.scaffold import FILES, STUDIES, init

EXIT_CODES = "Exit codes: 0 complete; 1 a fault, with --strict; 2 bad config or input; 3 incomplete."
COMPARE_EXIT_CODES = "Exit codes: 0 no drop is shown; 1 the new run is worse; 2 bad input; 3 incomplete."


def main() -> None:
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    atexit.register(gc.freeze)  # Nor is there any need to look for it on the way out.

    words = sys.argv[1:]
    split = words.index("--") if "--" in words and words[0] == "run" else len(words)
    arguments = _parser().parse_args(words[:split], argparse.Namespace(flags=words[split + 1 :]))
    try:
        sys.exit(arguments.command(arguments))
    except (StudyError, OSError) as error:
        print(*map(printable, Secrets().text(f"benchproof: {error}").splitlines()), sep="\n", file=sys.stderr)
        # Only `init` and `replay` use the code 1 for an error.

        code = Exit.INCOMPLETE if isinstance(error, IncompleteError) else Exit.BAD_INPUT
        sys.exit(code if {"strict", "size"} & vars(arguments).keys() else 1)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="benchproof", description="Can an LLM evaluation be trusted?")
    parser.add_argument("--version", action="version", version=f"benchproof {__version__}")
    commands = parser.add_subparsers(title="commands", required=True)

    audit = commands.add_parser(
        "audit", help="audit logs or tables of scores; it makes no call", epilog=EXIT_CODES
    )
    audit.add_argument(
        "paths", type=Path, nargs="+", metavar="PATH", help="a log, a table, or a folder of them"
    )
    audit.add_argument("--labels", type=Path, metavar="FILE", help="people's labels on some answers or pairs")
    audit.add_argument("--study", default="audit", metavar="NAME", help="names the config and the results")
    audit.add_argument("--strict", action="store_true", help="exit with 1 if a verdict is a fault")
    audit.set_defaults(command=_audit)

    compare = commands.add_parser(
        "compare", help="say whether a new run is better or worse than an old one", epilog=COMPARE_EXIT_CODES
    )
    for side in ("old", "new"):
        compare.add_argument(
            side, type=Path, metavar=side.upper(), help="a log, a table, or a folder of them"
        )
    compare.add_argument(
        "--margin",
        type=float,
        default=MARGIN,
        help="the drop that matters, as a share of the scale (default: 0.05)",
    )
    compare.add_argument("--study", default="compare", metavar="NAME", help="names the results")
    compare.add_argument(
        "--strict", action="store_true", help="exit with 1 unless a drop of the margin is ruled out"
    )
    compare.set_defaults(command=_compare)
    for each in (audit, compare):
        each.add_argument(
            "--columns",
            type=_columns,
            metavar="OURS=THEIRS,...",
            help="a table's own names, such as item=task_id,score=reward",
        )

    label = commands.add_parser("label", help="draw the next round of answers for a person to label")
    label.add_argument("--study", metavar="NAME", help="default: the only one in results/, or else audit")
    label.add_argument("--size", type=int, metavar="N", help="how many rows; default: as the plan has it")
    label.set_defaults(command=_label)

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
    start.add_argument(
        "--from", dest="shipped", choices=STUDIES, help="a shipped study (default: a small simulated one)"
    )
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
    written = init(arguments.folder, arguments.shipped)
    for name in FILES:
        print(f"{'Wrote' if name in written else 'Kept your'} {arguments.folder / name}")
    if ".gitignore" not in written:
        print("See that .gitignore lists .env, the file for your keys.")
    # A shipped study may cost money, so its plan comes first.
    plan = " -- plan" if arguments.shipped else ""
    print(f"\nNext: cd {shlex.quote(str(arguments.folder))} && benchproof run{plan}")
    return 0


def _audit(arguments: argparse.Namespace) -> int:
    from benchproof.runtime.audit import run_audit

    return run_audit(arguments.paths, arguments.labels, arguments.columns, arguments.study, arguments.strict)


def _compare(arguments: argparse.Namespace) -> int:
    from benchproof.runtime.audit import run_compare

    return run_compare(
        arguments.old, arguments.new, arguments.margin, arguments.columns, arguments.study, arguments.strict
    )


def _label(arguments: argparse.Namespace) -> int:
    from benchproof.runtime.label import run_label

    print(*map(printable, run_label(arguments.study, arguments.size)), sep="\n")
    return 0


def _columns(text: str) -> dict[str, str]:
    pairs = [each.partition("=") for each in text.split(",")]
    if not all(ours.strip() and theirs.strip() for ours, _, theirs in pairs):
        raise argparse.ArgumentTypeError("write OURS=THEIRS, such as item=task_id,score=reward")
    return {ours.strip(): theirs.strip() for ours, _, theirs in pairs}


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
