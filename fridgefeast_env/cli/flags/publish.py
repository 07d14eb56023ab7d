"""The flags of `cards`, `layout`."""

from .shared import AddCommand, add_game, count


def add_commands(command: AddCommand) -> None:
    sub = command("cards", ".publish:cards", "print the standard card set, or check one of your own")
    sub.add_argument("file", nargs="?", help="the card set to check")
    sub.add_argument("--out", metavar="FILE", help="write the standard set to this new file")
    add_game(sub)

    sub = command("layout", ".publish:layout", "print the observation's layout, the view's schema and samples, as JSON")
    sub.add_argument("--policy", help="add samples of views, with their observations and this policy's logits")
    sub.add_argument("--samples", type=count, metavar="N", help="(default: 8)")
    sub.add_argument("--out", metavar="DIR", help="write layout.json, and a copy of the policy file, here")
    add_game(sub)
