"""Finding the move in a reply."""

import pytest

from fridgefeast_env import fridge_feast_v0
from fridgefeast_env.core.replies import parse

MOVES = {
    1: "take tomato (row 1, column 2)",
    3: "take egg (row 1, column 4)",
    5: "take hot sauce (row 2, column 2)",
    9: "take tomato (row 3, column 2)",
    12: "take spoiled egg (row 4, column 1)",
    16: "exchange the private recipe",
    17: "cook Mr. B's No. 3 (spicy)",
    20: "pass",
}
NAMES = fridge_feast_v0.new_game(seed=0).rules.action_names()

READ = {
    5: [
        *["5", " 5.\n", "#5", "[5]", "(5)", "**5**", "`5`", "\uff15", "05", "Move 5", "action #5", "- 5"],
        *["Take the Hot Sauce!", "hot sauce", "sauce", "5 take hot sauce", "5. take hot sauce (row 2, column 2)"],
        *["row 2, column 2", "take the card in row 2, column 2", "5: take hot sauce", "take hot sauce (5)"],
        *['{"action": 5}', "{'Move': '5'}", '{"move": "take hot sauce"}', '{"action": 5, "reason": "better than 3"}'],
        'Here it is:\n```json\n{\n  "reasoning": "3 or 12 would do.",\n  "action": 5\n}\n```',
        '{"move": {"action": 5}}',
        *["```\n5\n```", "<answer>5</answer>", r"So: $\boxed{5}$", "## Move\n5", "**Final answer:**\n\n5"],
        "<think>I choose 3.</think>\n5",
        "Move 3 gives an egg, and 12 a spoiled one. I need the sauce.\n\n5",
        "I could take egg, but I'll go with 5.",
        "I will not play 3, so I choose move 5.",
        "After weighing 3 and 12, the best move is 5",
        "I choose 3.\nNo, that spoils the milk.\nFinal answer: 5",
        "Options:\n3 take egg\n12 take spoiled egg\n\nMove: 5",
        "Move: 5\nReason: it is worth 3 points.",
        "Move: 5 - it completes the salsa",
        "I'll take the hot sauce to finish Salsa.",
        "Take hot sauce. It never spoils.",
        "5 is the best move.",
        "Hmm, 3 looks good. " * 5000 + "\nMove: 5",
    ],
    3: ["take egg", "I take the egg."],
    9: ["take tomato in row 3, column 2", "9 take tomato"],
    12: ["take spoiled egg", "spoiled egg"],
    16: ["exchange", "exch", "Move: exchange", "I will exchange my private recipe."],
    17: ["cook Mr. B's No. 3 (spicy)", "cook the first public recipe"],
    20: ["PASS", "I pass."],
}
AMBIGUOUS = [
    *["take tomato", "egg", "3 or 5", "3, 5", "3\n5", "3 take hot sauce", "3. take hot sauce", "take egg or pass"],
    *['{"action": [3, 5]}', '{"action": 3}\n{"action": 5}', '{"action": 3, "move": "pass"}', "Move: 3\nMove: 5"],
    *["I choose 3. Or maybe 5.", "Move: 3\nActually, 5 is better.", "I could play 3 or play 5", "Move: 3 or 5"],
    "Your legal moves\n 3 take egg (row 1, column 4)\n 5 take hot sauce (row 2, column 2)",
    "Move: 3. Move: 5",
]
NO_MOVE = [
    *[
        "",
        "  ",
        "the",
        "nonsense",
        "-5",
        "5.5",
        "5th",
        "9" * 5000,
        "take onion",
        '{"action": null}',
        '{"action": true}',
    ],
    *["Do not play 5.", "I won't take egg.", "Anything but 5", "My score is 5.", "There are 5 cards", "5 is bad."],
    *["1. First, look at the fridge", "I will pass on that.", "<think>I choose 5", "take egg salad"],
    *["I take egg.\nMove: cook Quiche", "I take egg. No, wait.", "take onion (row 2, column 2)"],
]


@pytest.mark.parametrize(
    ("reply", "action"),
    [(reply, action) for action in READ for reply in READ[action]],
    ids=lambda value: str(value)[:40],
)
def test_a_clear_choice_is_read(reply, action):
    assert parse(reply, MOVES, NAMES) == action


@pytest.mark.parametrize("reply", AMBIGUOUS)
def test_a_reply_that_could_mean_two_moves_is_refused(reply):
    with pytest.raises(ValueError, match="could mean more than one move: "):
        parse(reply, MOVES, NAMES)


@pytest.mark.parametrize("reply", NO_MOVE, ids=lambda reply: reply[:40])
def test_nothing_is_guessed(reply):
    with pytest.raises(ValueError, match="Give one of these numbers: 1, 3, 5, 9, 12, 16, 17, 20"):
        parse(reply, MOVES, NAMES)


def test_the_error_says_what_was_wrong():
    game = fridge_feast_v0.new_game(seed=0)
    with pytest.raises(ValueError, match="99 is not a legal move"):
        game.parse("I choose 3.\nThen again, no.\nMove: 99")
    with pytest.raises(ValueError, match="must be text, not None"):
        game.parse(None)
    game.forfeit()
    with pytest.raises(ValueError, match="the game is over"):
        game.parse("3")
