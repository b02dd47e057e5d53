"""Measure Sluice's speed, as docs/performance.md reports it. Needs the `test` extra, Chromium and Linux."""

import argparse
import signal
import tempfile
from pathlib import Path

from benchmarks.speed import beside_peers, every_task, large_study

PARTS = {
    "peers": beside_peers.run,
    "rush": large_study.run_small_rush,
    "large": large_study.run,
    "tasks": every_task.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )

    def some_of(option: str, choices: list[str], about: str) -> None:
        parser.add_argument(option, nargs="*", choices=choices, default=choices, metavar="NAME", help=about)

    some_of("--parts", list(PARTS), "what to measure")
    some_of("--peers", list(beside_peers.PEERS), "the other tools")
    parser.add_argument("--peers-in", type=Path, default=Path(".venv/peers"), help="where they get installed")
    parser.add_argument(
        "--patience", type=float, default=300, help="seconds before a peer's import is stopped"
    )
    parser.add_argument("--seconds", type=float, default=15, help="how long annotators work")
    parser.add_argument("--small", type=int, default=10_000, help="items in the study that all tools get")
    parser.add_argument(
        "--imported", type=int, default=100_000, help="items in the import that all tools get"
    )
    parser.add_argument("--large", type=int, default=1_000_000, help="items, and answers, in the large study")
    parser.add_argument("--crowd", type=int, default=500, help="how many people arrive at once")
    some_of("--tasks", every_task.TASKS, "the tasks to time")
    some_of("--steps", every_task.STEPS, "what to time for each task, besides imports and the report")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 100_000, 1_000_000], help="in answers")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers get stopped.
    for part in options.parts:
        with tempfile.TemporaryDirectory(prefix="sluice-bench-") as folder:
            PARTS[part](Path(folder), options)


if __name__ == "__main__":
    main()
