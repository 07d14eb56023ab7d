"""Ranks and rewards, the same for every game."""

from .arrays import Doubles, Floats
from .compiled import inline, rule
from .record import FORFEIT, PLAYING, State, Tables

REWARDS = ("win", "rank", "margin", "score")
WIN, RANK, MARGIN, SCORE = range(4)


@inline
def standing(state: State, seat: int) -> int:
    """A number that orders the seats: by points, but those who are out come lower, and a forfeiter last."""
    tier = 2 if seat == state.forfeiter else state.out[seat]
    return state.score[seat] - (tier << 40)


@inline
def rank(state: State, tables: Tables, seat: int) -> int:
    ahead = 0
    for other in range(tables.seats):
        ahead += standing(state, other) > standing(state, seat)
    return ahead


@rule
def level_with(state: State, tables: Tables, seat: int) -> int:
    """How many seats share this one's rank, itself included."""
    level = 0
    for other in range(tables.seats):
        level += standing(state, other) == standing(state, seat)
    return level


@rule
def counted_score(state: State, tables: Tables, seat: int) -> int:
    """The score that margins use. A forfeiter's is lower by more than any game can be lost by."""
    if not state.out[seat] and seat != state.forfeiter:
        return state.score[seat]
    lowest = state.score[0]
    for other in range(tables.seats):
        lowest = min(lowest, state.score[other])
    if seat == state.forfeiter:
        return lowest - 2 - (tables.highest_score - tables.lowest_score)
    return lowest - 1


@rule
def final_reward(state: State, tables: Tables, seat: int, reward: int) -> float:
    seats = tables.seats
    if reward == MARGIN:
        total = 0
        for other in range(seats):
            total += counted_score(state, tables, other)
        return (counted_score(state, tables, seat) * seats - total) / (seats - 1)
    place = rank(state, tables, seat)
    level = level_with(state, tables, seat)
    if reward == RANK:
        return 1 - (2 * place + level - 1) / (seats - 1)
    return ((seats / level if place == 0 else 0.0) - 1) / (seats - 1)


@inline
def open_account(state: State, tables: Tables, reward: int, rewards: Floats) -> None:
    """Call before a move. With `close_account` after it, this adds the move's rewards to `rewards`."""
    if reward == SCORE:
        for seat in range(tables.seats):
            rewards[seat] -= state.score[seat]


@rule
def close_account(state: State, tables: Tables, reward: int, rewards: Floats | Doubles) -> None:
    if reward == SCORE:
        for seat in range(tables.seats):
            forfeited = state.ending == FORFEIT and seat == state.forfeiter
            rewards[seat] += min(state.score[seat], tables.lowest_score) - 1 if forfeited else state.score[seat]
    elif state.ending != PLAYING:
        for seat in range(tables.seats):
            rewards[seat] += final_reward(state, tables, seat, reward)
