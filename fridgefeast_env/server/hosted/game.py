"""One hosted game: who may see it, what each seat is shown, and the bots' moves."""

import copy
import secrets
from typing import Self

import numpy as np

from ...bots.base import Bot
from ...bots.game_driver import GameDriver
from ...core import registry, replays, seeds
from ...core.abilities import HasWords
from ...core.contract import Json
from ...core.game import Game, from_dict, new_game
from ...core.seeds import Stream
from ...io.checks import Model, fold, within
from ...io.checksums import digest
from ..bodies import NewGame
from ..errors import ApiError
from ..roster import HUMAN, Roster
from ..searches import CancelCheck

MOVES_AT_ONCE = 50  # A bot that is left alone at the table has one long turn, which is stored in parts.


class Seating(Model):
    """What never changes in a hosted game."""

    game: str
    cards: str  # the name that the card set had; `start` holds the cards themselves
    players: list[str]
    skill: list[float | None]
    token_hashes: list[str | None]  # None for a bot
    seed: int
    start: Json


class SavedGame(Model):
    """A hosted game as it is stored."""

    seating: Seating
    actions: list[int]
    memories: dict[int, list[float]]  # by seat, flattened


class HostedGame:
    """Requests share one of these, so it is never changed: a move gives a new one."""

    def __init__(self, seating: Seating, game: Game) -> None:
        self.seating = seating
        self.game = game
        self._settled = game.clone()  # as it stood when the last whole turn ended
        self._turns = [0] * game.num_players  # each seat's `turn`
        self._memories: dict[int, list[float]] = {}

    @classmethod
    def deal(cls, roster: Roster, request: NewGame) -> tuple[Self, dict[int, str]]:
        """A new game, and the tokens of its human seats."""
        seats = len(request.players)
        served = roster.find(request.game or next(iter(roster.games)), request.cards)
        rules = served.rules({"num_players": seats} | request.options)
        if rules.seats != seats:
            raise ValueError(f"num_players is {rules.seats}, but {seats} players are listed")
        players = [HUMAN if fold(name) == HUMAN else served.policy_name(name, seats) for name in request.players]
        if HUMAN not in players:
            raise ValueError(f"players: at least one must be {HUMAN!r}")
        tokens = {seat: secrets.token_urlsafe(24) for seat, name in enumerate(players) if name == HUMAN}
        seed = secrets.randbits(53)  # the most that JavaScript keeps exactly
        game = new_game(rules, seed)
        seating = Seating(
            game=rules.game,
            cards=served.name,
            players=players,
            skill=_skills(request.skill, players, served.bots[seats]),
            token_hashes=[digest(tokens[seat]) if seat in tokens else None for seat in range(seats)],
            seed=seed,
            start=game.to_dict(),
        )
        return cls(seating, game), tokens

    @classmethod
    def restore(cls, saved: SavedGame, earlier: "HostedGame | None" = None) -> "HostedGame":
        """The stored game. Given the same game from earlier on, only the moves since then are played."""
        if earlier is None or saved.actions[: len(earlier.actions)] != earlier.actions:
            kind = registry.ruleset_type(saved.seating.game)
            earlier = cls(saved.seating, from_dict(kind, saved.seating.start, {}))
        hosted = earlier._copy()
        for action in saved.actions[len(hosted.actions) :]:
            mover = hosted.game.mover
            hosted.game.step(action)
            hosted._count(mover)
        hosted._memories = saved.memories
        return hosted._told()

    @property
    def actions(self) -> list[int]:
        return self.game.history.actions

    def saved(self) -> SavedGame:
        return SavedGame(seating=self.seating, actions=self.actions, memories=self._memories)

    def seat_of(self, token: str) -> int:
        for seat, known in enumerate(self.seating.token_hashes):
            if known is not None and secrets.compare_digest(known, digest(token)):
                return seat
        raise ApiError("wrong_token", "this token is not for any seat of this game")

    def turn(self, seat: int) -> int:
        """The seat's own steps and the other seats' whole turns. How many steps those took can be a secret."""
        return self._turns[seat]

    def is_bots_turn(self) -> bool:
        return not self.game.is_over and self.seating.players[self.game.mover] != HUMAN

    def bots(self, roster: Roster) -> dict[int, Bot]:
        """The bots, by seat. A game may outlive the settings that it was dealt under."""
        rules, seating = self.game.rules, self.seating
        served = roster.for_rules(rules)
        bots = {}
        for seat, name in enumerate(seating.players):
            if name == HUMAN:
                continue
            if served is None or name not in served.bots.get(rules.seats, {}):
                cause = f"this game needs the policy {name!r} with the cards {seating.cards!r}"
                raise ApiError("bot_not_offered", f"{cause}, which this server no longer offers")
            bots[seat] = served.bot(name, rules, seed=0, skill=seating.skill[seat])
        return bots

    def after_move(self, seat: int, action: int, turn: int | None, bots: dict[int, Bot]) -> "HostedGame":
        if self.game.is_over:
            raise ApiError("game_over")
        if turn not in (None, self.turn(seat)):
            raise ApiError("stale_turn", f"this move is for turn {turn}, and it is turn {self.turn(seat)}")
        if seat != self.game.player:
            raise ApiError("not_your_turn", f"it is player {self._settled.player}'s turn, not seat {seat}'s")
        hosted = self._copy()
        driver = hosted._driver(bots)
        hosted._reseed(bots)
        driver.step(action)
        hosted._count(seat)
        return hosted._keeping(driver)

    def after_bots_turn(self, bots: dict[int, Bot], check_cancelled: CancelCheck) -> "HostedGame":
        """One bot's turn, or the first part of a very long one."""
        hosted = self._copy()
        game, seat = hosted.game, hosted.game.mover
        driver = hosted._driver(bots)
        for _ in range(MOVES_AT_ONCE):
            check_cancelled()
            hosted._reseed(bots)
            driver.let_bot_move()
            hosted._count(seat)
            if game.mover != seat:
                break
        return hosted._keeping(driver)

    def shown_to(self, seat: int) -> Json:
        game = self.game if seat == self.game.player else self._settled
        view = game.view(seat)
        words = game.describe_all(view["legal_actions"])
        return {
            "players": self.seating.players,
            "view": view,
            "events": game.events(seat) if isinstance(game.rules, HasWords) else [],
            "moves": [{"action": action, "text": text} for action, text in words.items()],
            "turn": self.turn(seat),
            "thinking": self.is_bots_turn(),
            "cards": self.seating.cards,
            "skill": self.seating.skill,
            "score_parts": game.score_parts() if game.is_over else None,  # Before the end, they hold secrets.
        }

    def replay(self) -> Json:
        if not self.game.is_over:
            raise ApiError("game_not_over", "a replay holds every secret, so it is given only once the game is over")
        return replays.record(self.game, self.seating.players, self.seating.seed)

    def _copy(self) -> "HostedGame":
        other = copy.copy(self)
        other.game = self.game.clone()
        other._turns = list(self._turns)
        return other

    def _reseed(self, bots: dict[int, Bot]) -> None:
        """What bots play and infer follows from the seed and the step, so it is the same whoever works it out."""
        seed = seeds.child_seed(self.seating.seed, Stream.BOTS, len(self.actions))
        for bot in bots.values():
            bot.reset(seed)

    def _count(self, mover: int) -> None:
        """Take note of the step that was just played."""
        if self.game.mover == mover:
            self._turns[mover] += 1
        else:
            self._turns = [turn + 1 for turn in self._turns]
            self._settled = self._told().game.clone()

    def _told(self) -> "HostedGame":
        """Work the events out now, so that copies inherit them, and reading them later changes nothing."""
        if isinstance(self.game.rules, HasWords):
            self.game.history.events(0, -1)
        return self

    def _driver(self, bots: dict[int, Bot]) -> GameDriver:
        """A bot starts afresh if its memory no longer fits, as when its name has moved to a newer network."""
        driver = GameDriver(self.game, bots)
        for number, values in self._memories.items():
            seat = driver.seats[number]
            if seat.bot.has_memory and seat.memory.size == len(values):
                seat.memory = np.array(values, np.float32).reshape(seat.memory.shape)
        return driver

    def _keeping(self, driver: GameDriver) -> "HostedGame":
        seats = driver.seats.values()
        self._memories = {seat.number: seat.memory.ravel().tolist() for seat in seats if seat.bot.has_memory}
        return self._told()


def _skills(skill: float | list[float | None] | None, players: list[str], bots: dict[str, Bot]) -> list[float | None]:
    """A skill for each seat."""
    takes_skill = [name != HUMAN and bots[name].has_skill for name in players]
    with within("skill"):
        if not isinstance(skill, list):
            if skill is not None and not any(takes_skill):
                raise ValueError("only a network has one, and none is among the players")
            return [skill if takes else None for takes in takes_skill]
        if len(skill) != len(players):
            raise ValueError(f"the list needs an entry for each of the {len(players)} players, not {len(skill)}")
        for seat, name in enumerate(players):
            if skill[seat] is not None and not takes_skill[seat]:
                raise ValueError(f"seat {seat} is {name!r}, and only a network has one")
        return skill
