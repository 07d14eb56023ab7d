"""The flags of `export`."""

from .shared import AddCommand, add_game


def add_commands(command: AddCommand) -> None:
    sub = command("export", ".export:export", "turn your own model into a policy file")
    sub.add_argument("model", help="an SB3 .zip that you trust, or module:object for a torch module")
    sub.add_argument("file", nargs="?", help="the .onnx file to write (default: policy.onnx)")
    sub.add_argument("--out", metavar="FILE", help="the same, as a flag")
    add_game(sub)
