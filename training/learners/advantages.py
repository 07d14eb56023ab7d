"""Generalised advantage estimation for games in which the mover changes from step to step."""

import numpy as np

from fridgefeast_env.engine.arrays import Flags, Floats, Ints


def seat_advantages(
    values: Floats,
    players: Ints,
    rewards: Floats,
    done: Flags,
    last_values: Floats,
    last_players: Ints,
    gamma: float = 1.0,
    gae_lambda: float = 0.8,
) -> Floats:
    """Generalised advantage estimates for a rollout of league games, in which each seat follows its own decisions.

    A decision gets 0 if neither another of its seat's nor the game's end follows it. Add `values` to the result to get
    the targets of the values.

    Args:
        values: (steps, games), the mover's value at each decision.
        players: (steps, games), the seat that made it.
        rewards: (steps, games, seats), as each step returned them. Only those of an ending are read.
        done: (steps, games), as each step returned it.
        last_values: (games,), the mover's value after the last step.
        last_players: (games,), that mover's seat.
        gamma: The discount, for each of a seat's own decisions.
        gae_lambda: How much of a seat's later advantages is mixed into an earlier one.

    Returns:
        (steps, games), as float32.
    """
    values, rewards = np.asarray(values, np.float32), np.asarray(rewards, np.float32)
    players, done = np.asarray(players), np.asarray(done, np.bool_)
    if rewards.ndim != 3 or not values.shape == players.shape == done.shape == rewards.shape[:2]:
        raise ValueError(
            "values, players and done must have the shape (steps, games), and rewards (steps, games, seats), not "
            f"{values.shape}, {players.shape}, {done.shape} and {rewards.shape}"
        )
    later = np.full(rewards.shape[1:], np.nan, np.float32)
    later[np.arange(len(later)), np.asarray(last_players)] = gamma * np.asarray(last_values)
    return look_back(values, values, players, rewards, done, later, gamma, gae_lambda)


def look_back(
    state_values: Floats,
    q_values: Floats,
    players: Ints,
    results: Floats,
    done: Flags,
    later: Floats,
    discounts: Floats | float,
    gae_lambda: float,
    earned: Floats | None = None,
) -> Floats:
    """By how much each decision's lambda-return exceeds `q_values`, the estimate for the move that was played.

    `later` is (games, seats): each seat's return after the rollout, or NaN. `earned` is the part of `state_values` that
    is already in hand, and is not discounted. Every array of values may have one more axis, for several kinds of value.
    """
    advantages = np.empty_like(q_values)
    rows = np.arange(players.shape[1])
    later = later.copy()
    for step in reversed(range(len(players))):
        later[done[step]] = results[step, done[step]]
        advantages[step] = np.nan_to_num(later[rows, players[step]] - q_values[step])
        target = state_values[step] + gae_lambda * advantages[step]
        in_hand = 0 if earned is None else earned[step]
        later[rows, players[step]] = in_hand + discounts * (target - in_hand)
    return advantages
