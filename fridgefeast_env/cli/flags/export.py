"""The flags of `export`."""

from argparse import BooleanOptionalAction

from .shared import AddCommand, add_game


def add_commands(command: AddCommand) -> None:
    sub = command("export", ".export:export", "turn your own model into a policy file")
    sub.add_argument("model", help="an SB3 .zip that you trust, or module:object for a torch module")
    sub.add_argument("file", nargs="?", help="the .onnx file to write (default: policy.onnx)")
    sub.add_argument("--out", metavar="FILE", help="the same, as a flag")
    sub.add_argument("--vec-normalize", metavar="FILE", help="build in the statistics of a VecNormalize that you trust")
    sub.add_argument(
        "--deterministic",
        action=BooleanOptionalAction,
        help="have the file say to take the best move, not to sample (default: only for DQN, QR-DQN and ARS)",
    )
    add_game(sub)
