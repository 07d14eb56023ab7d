"""Other libraries' games, each as a function that plays some random moves and says how many. None if not installed."""

import functools
import importlib
import random
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec

import numpy as np
from pettingzoo import AECEnv

from ...core.states import Observation
from ...engine.masks import GENERATOR, choose_each

Stepper = Callable[[], int]
P = ParamSpec("P")


def if_installed(make: Callable[P, Stepper]) -> Callable[P, Stepper | None]:
    @functools.wraps(make)
    def maybe(*arguments: P.args, **keywords: P.kwargs) -> Stepper | None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return make(*arguments, **keywords)
        except ImportError:
            return None

    return maybe


def random_move(observation: Observation) -> int:
    return random.choice(observation["action_mask"].nonzero()[0].tolist())


def aec_stepper(env: AECEnv, act: Callable[[Observation], int] = random_move) -> Stepper:
    """The one loop for every AEC env, ours included. It counts real moves, and not a finished agent's `None`."""
    env.reset(seed=0)

    def play_a_game() -> int:
        moves = 0
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(act(observation))
                moves += 1
        return moves

    return play_a_game


@if_installed
def pettingzoo(name: str) -> Stepper:
    return aec_stepper(importlib.import_module(f"pettingzoo.classic.{name}").env())


@if_installed
def rlcard(name: str) -> Stepper:
    env = importlib.import_module("rlcard").make(name)

    def play_a_game() -> int:
        moves = 0
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(random.choice(list(state["legal_actions"])))
            moves += 1
        return moves

    return play_a_game


@if_installed
def open_spiel(name: str) -> Stepper:
    env = importlib.import_module("open_spiel.python.rl_environment").Environment(name)

    def play_a_game() -> int:
        moves = 0
        step = env.reset()
        while not step.last():
            step = env.step([random.choice(step.observations["legal_actions"][step.current_player()])])
            moves += 1
        return moves

    return play_a_game


@if_installed
def envpool(name: str, size: int) -> Stepper:
    """Its moves are chosen by the compiled code that chooses ours. A step that only deals a new game counts too."""
    envs = importlib.import_module("envpool").make_gymnasium(name, num_envs=size, seed=0)
    stream = np.zeros(1, GENERATOR)
    actions = np.empty(size, np.int64)
    _, info = envs.reset()

    def step() -> int:
        nonlocal info
        masks = np.array(info["legal_action_mask"], np.int8)
        choose_each(stream, masks, masks.ravel(), actions)
        *_, info = envs.step(actions.astype(np.int32), info["env_id"])
        return size

    return step


@if_installed
def pgx(name: str, size: int) -> Stepper:
    """Choosing, stepping and resetting are one jitted call, and the calls are left to overlap."""
    jax = importlib.import_module("jax")
    env = importlib.import_module("pgx").make(name)
    calls = 10
    step_all = jax.vmap(importlib.import_module("pgx.experimental").auto_reset(env.step, env.init))

    @jax.jit
    def advance(state: Any, key: Any) -> tuple[Any, Any]:
        key, for_moves, for_steps = jax.random.split(key, 3)
        totals = state.legal_action_mask.cumsum(axis=1)
        actions = (totals <= jax.random.uniform(for_moves, (size, 1)) * totals[:, -1:]).sum(axis=1)
        return step_all(state, actions, jax.random.split(for_steps, size)), key

    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, size))

    def step() -> int:
        nonlocal state, key
        for _ in range(calls):
            state, key = advance(state, key)
        jax.block_until_ready(state)
        return calls * size

    return step
