"""`fridgefeast benchmark`: compare learning algorithms on fixed tasks."""

import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..io.outputs import check_folder
from .flags import add_game, add_workers, count
from .shared import executor_of, given


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", help="a TOML file with these flags as keys, or a shipped one's name")
    parser.add_argument(
        "--algos",
        help="ppo, dqn, rllib, all-seat-ppo, mmd, nfsp, lookahead or module:function, with commas between. "
        "KEY=VALUE words after a name change its settings, as in 'ppo network=graph' (default: ppo,dqn)",
    )
    parser.add_argument("--tasks", help="task names, with commas between (default: the game's first)")
    parser.add_argument("--seeds", type=count, metavar="N", help="runs of each algorithm on each task (default: 5)")
    parser.add_argument("--steps", type=count, metavar="N", help="a budget other than the task's own")
    parser.add_argument("--games", type=count, metavar="N", help="fewer or more evaluation games than the task's own")
    parser.add_argument(
        "--out", metavar="DIR", required=True, help="the folder for results; finished runs in it are kept"
    )
    parser.add_argument(
        "--tuning", action="store_true", default=None, help="use other seeds, deals and card sets, to choose settings"
    )
    parser.add_argument(
        "--compare",
        nargs="?",
        default=False,
        metavar="RESULTS",
        help="set the results beside the published ones, or beside another folder's. With only --out, nothing is run",
    )
    add_game(parser, options=False)
    add_workers(parser)


def run(arguments: Namespace) -> int:
    from fridgefeast_training.benchmark.harness import compare_folder, read_plan, run_plan
    from fridgefeast_training.benchmark.results.comparison import Comparison

    check_folder("--out", arguments.out)
    keys = ("algos", "tasks", "seeds", "steps", "games", "game", "cards", "tuning")
    changes = given(**{key: getattr(arguments, key) for key in keys})
    comparison = None
    if arguments.compare is not False:
        comparison = Comparison(arguments.compare)
    if comparison and arguments.config is None and not changes:
        for flag in given(workers=arguments.workers, ray=arguments.ray):
            warnings.warn(f"--{flag} has no effect, since nothing is run", stacklevel=1)
        print(compare_folder(Path(arguments.out), comparison))
        return 0
    plan = read_plan(arguments.config, changes)
    with executor_of(arguments, isolated=True) as executor:
        summary, failures = run_plan(plan, Path(arguments.out), executor, comparison)
    print(summary)
    return 1 if failures else 0
