"""The `benchproof` command. Each subcommand imports its own code, so that the others start at once."""

import argparse
import atexit
import gc
import sys
from io import TextIOWrapper
from pathlib import Path
from pkgutil import resolve_name

from benchproof import __version__
from benchproof.core.errors import Exit, IncompleteError, StudyError
from benchproof.core.results import MARGIN
from benchproof.core.secrets import Secrets
from benchproof.core.text import printable
from benchproof.runtime.scaffold import STUDIES

# By subcommand: a function whose parameters are named as its arguments are. It gives an exit code, or the
# lines to print.
COMMANDS = {
    "audit": "benchproof.runtime.audit:run_audit",
    "compare": "benchproof.runtime.audit:run_compare",
    "label": "benchproof.runtime.label:run_label",
    "run": "benchproof.runtime.running:run_study",
    "init": "benchproof.runtime.scaffold:run_init",
    "replay": "benchproof.runtime.archive.replay:replay",
}
EXIT_CODES = "Exit codes: 0 complete; 1 a fault, with --strict; 2 bad config or input; 3 incomplete."
COMPARE_EXIT_CODES = "Exit codes: 0 no drop is shown; 1 the new run is worse; 2 bad input; 3 incomplete."
RESULTS_HELP = "a log, a table, or a folder of them"
COLUMNS_HELP = "a table's own names for the columns, such as item=task_id,score=reward"
STRICT_HELP = "exit with 1 if a verdict is a fault"


def main() -> None:
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    atexit.register(gc.freeze)  # Nor is there any need to look for it on the way out.

    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words, for_snakemake = sys.argv[1:], {}
    if "--" in words and words[0] == "run":
        split = words.index("--")
        words, for_snakemake = words[:split], {"flags": words[split + 1 :]}
    arguments = vars(_parser().parse_args(words))
    command = arguments.pop("command")
    if arguments.get("columns"):
        arguments["columns"] = dict(arguments["columns"])
    try:
        ending = resolve_name(COMMANDS[command])(**arguments, **for_snakemake)
    except (StudyError, OSError) as error:
        print(*map(printable, Secrets().text(f"benchproof: {error}").splitlines()), sep="\n", file=sys.stderr)
        code = Exit.INCOMPLETE if isinstance(error, IncompleteError) else Exit.BAD_INPUT
        sys.exit(1 if command in ("init", "replay") else code)
    except KeyboardInterrupt:
        print("benchproof: Stopped. Run the same command to go on.", file=sys.stderr)
        sys.exit(Exit.INCOMPLETE)
    if isinstance(ending, list):
        print(*map(printable, ending), sep="\n")
    sys.exit(ending if isinstance(ending, int) else Exit.COMPLETE)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="benchproof", description="Can an LLM evaluation be trusted?")
    parser.add_argument("--version", action="version", version=f"benchproof {__version__}")
    command = parser.add_subparsers(title="commands", dest="command", required=True).add_parser

    add = command("audit", help="audit logs or tables of scores, for free", epilog=EXIT_CODES).add_argument
    add("paths", type=Path, nargs="+", metavar="PATH", help=RESULTS_HELP)
    add("--labels", type=Path, metavar="FILE", help="people's labels on some answers or pairs")
    add("--columns", type=_columns, action="extend", metavar="OURS=THEIRS,...", help=COLUMNS_HELP)
    add("--study", default="audit", metavar="NAME", help="names the config and the results")
    add("--strict", action="store_true", help=STRICT_HELP)

    purpose = "say whether a new run is better or worse than an old one"
    add = command("compare", help=purpose, epilog=COMPARE_EXIT_CODES).add_argument
    add("old", type=Path, metavar="OLD", help=RESULTS_HELP)
    add("new", type=Path, metavar="NEW", help=RESULTS_HELP)
    margin = "the drop that matters, as a share of the scale (default: %(default)s)"
    add("--margin", type=float, default=MARGIN, help=margin)
    add("--columns", type=_columns, action="extend", metavar="OURS=THEIRS,...", help=COLUMNS_HELP)
    add("--study", default="compare", metavar="NAME", help="names the results")
    add("--strict", action="store_true", help="exit with 1 unless a drop as large as the margin is ruled out")

    add = command("label", help="draw the next round of answers for a person to label").add_argument
    add("--study", metavar="NAME", help="default: the only one in results/, or audit if it is the latest")
    add("--size", type=int, metavar="N", help="how many rows (default: the next step of the audit's plan)")

    purpose = "run a study in this folder, and say what it found"
    usage = "benchproof run [CONFIG] [--strict] [-- Snakemake's flags]"
    add = command("run", help=purpose, usage=usage, epilog=EXIT_CODES).add_argument
    add("config", type=Path, nargs="?", help="default: config/config.yaml, or else the control study")
    add("--strict", action="store_true", help=STRICT_HELP)

    add = command("init", help="start a study in a folder; no file is overwritten").add_argument
    add("folder", type=Path)
    add("--from", dest="shipped", choices=STUDIES, help="a shipped study (default: a small simulated one)")

    add = command("replay", help="rebuild an archived study offline, and compare its results").add_argument
    add("archive", type=Path)
    add("folder", type=Path, nargs="?", default="replay", help="new or empty (default: replay)")
    add("--cores", type=int, default=8, help="passed to Snakemake (default: 8)")
    return parser


def _columns(text: str) -> list[tuple[str, str]]:
    pairs = [each.partition("=") for each in text.split(",")]
    if not all(ours.strip() and theirs.strip() for ours, _, theirs in pairs):
        raise argparse.ArgumentTypeError("write OURS=THEIRS, such as item=task_id,score=reward")
    return [(ours.strip(), theirs.strip()) for ours, _, theirs in pairs]


if __name__ == "__main__":
    main()
