"""Kuhn poker, as a game from outside the package. Import this file, and `game="kuhn_poker"` works everywhere.

Two players each put one chip in the pot, and get one card from a deck of three. They take turns to pass or to bet
one more chip. Passing after a bet is folding, and loses the pot. After two passes or two bets, the higher card wins
it. A score is the chips won or lost.
"""

from typing import Annotated

import numpy as np

from fridgefeast_env import gamekit as kit

JACK, QUEEN, KING = range(3)
CARDS = 3
PASS, BET = range(2)
ACTIONS = 2
SEATS = 2
MOST_MOVES = 3  # pass, bet, and the answer to that bet

ENDINGS = ("forfeit", "fold", "showdown")
FOLD, SHOWDOWN = 2, 3  # their places in ENDINGS, counted from 1

OWN, OTHER = range(2)  # the rows of the part "cards"
PARTS = [
    *kit.turn_parts(SEATS, ENDINGS),
    kit.Part("cards", (SEATS, CARDS), "the observer's card; and the other seat's, after a showdown"),
    kit.Part("moves", (MOST_MOVES, ACTIONS), "each move so far: a pass or a bet"),
]


class KuhnState(kit.State):
    cards: Annotated[kit.Row, np.int8, CARDS]  # seat 0's, seat 1's, and the one that is not dealt
    moves: Annotated[kit.Row, np.int8, MOST_MOVES]
    move_count: kit.Int8


@kit.rule
def deal(state: KuhnState, tables: kit.Tables) -> None:
    for card in range(CARDS):
        state.cards[card] = card
    kit.shuffle(state, state.cards, CARDS)
    for index in range(MOST_MOVES):
        state.moves[index] = kit.NONE
    state.move_count = 0
    kit.start_game(state, tables)


@kit.rule
def write_mask(state: KuhnState, tables: kit.Tables, mask: kit.Masks) -> None:
    mask[PASS] = 1
    mask[BET] = 1


@kit.rule
def play(state: KuhnState, tables: kit.Tables, action: int) -> None:
    previous = state.moves[state.move_count - 1] if state.move_count else kit.NONE
    state.moves[state.move_count] = action
    state.move_count += 1
    other = kit.seat_after(tables, state.player, 1)
    if previous == BET and action == PASS:
        pay(state, other, 1)
        kit.end_game(state, FOLD)
    elif previous == action:
        winner = 0 if state.cards[0] > state.cards[1] else 1
        pay(state, winner, 2 if action == BET else 1)
        kit.end_game(state, SHOWDOWN)
    else:
        state.player = other


@kit.rule
def pay(state: KuhnState, winner: int, chips: int) -> None:
    state.score[winner] = chips
    state.score[1 - winner] = -chips


@kit.rule
def observe(state: KuhnState, tables: kit.Tables, seat: int, out: kit.Floats) -> None:
    kit.clear(out)
    kit.write_turn(state, tables, seat, out)
    kit.put(out, tables.at.cards, OWN * CARDS + state.cards[seat], 1)
    if state.ending == SHOWDOWN:
        kit.put(out, tables.at.cards, OTHER * CARDS + state.cards[1 - seat], 1)
    for index in range(state.move_count):
        kit.put(out, tables.at.moves, index * ACTIONS + state.moves[index], 1)


@kit.rule
def rebuild(state: KuhnState, tables: kit.Tables, seat: int, observation: kit.Floats) -> bool:
    own = kit.get_index(observation, tables.at.cards, OWN, CARDS)
    other = kit.get_index(observation, tables.at.cards, OTHER, CARDS)
    if own in (kit.NONE, other):
        return False
    if other == kit.NONE:  # It is a secret, so draw one of the two cards that it could be.
        other = (own + 1 + kit.random_below(state, 2)) % CARDS
    deal(state, tables)
    state.cards[seat] = own
    state.cards[1 - seat] = other
    state.cards[2] = JACK + QUEEN + KING - own - other

    # Go back to the start, and play the moves again. That gives the scores, and a turn that fits the moves.
    kit.read_turn(state, tables, seat, observation)
    was_forfeited = state.ending == kit.FORFEIT
    state.ending = kit.PLAYING
    state.player = state.first_player
    for index in range(MOST_MOVES):
        action = kit.get_index(observation, tables.at.moves, index, ACTIONS)
        if action != kit.NONE and state.ending == kit.PLAYING:
            play(state, tables, action)
    if was_forfeited and state.ending == kit.PLAYING:
        kit.forfeit(state)
    return True


@kit.rule
def greedy(tables: kit.Tables, observation: kit.Floats, mask: kit.Masks) -> int:
    """Bet or call with the king, and with nothing else."""
    return BET if kit.get(observation, tables.at.cards, OWN * CARDS + KING) else PASS


class KuhnPoker(kit.Ruleset):
    name = "kuhn_poker"
    title = "Kuhn poker"
    player_counts = range(SEATS, SEATS + 1)
    endings = ENDINGS
    typical_margin = 3  # The winner ends 2 or 4 chips ahead of the loser.
    engine = kit.Engine(deal, write_mask, play, observe, rebuild, greedy)
    state_dtype = kit.record_dtype(KuhnState)
    tables_dtype = kit.record_dtype(kit.Tables, PARTS)

    def parts(self) -> list[kit.Part]:
        return PARTS

    def action_names(self) -> list[str]:
        return ["pass", "bet"]

    def fill_tables(self, tables: kit.Record) -> None:
        tables["lowest_score"] = -2
        tables["highest_score"] = 2


kit.register_game("kuhn_poker-v0", KuhnPoker)
