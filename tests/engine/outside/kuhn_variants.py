"""A second version of Kuhn poker, with abilities, and a copy with faults to order. All use public names alone."""

from typing import Literal

import kuhn_poker as kuhn

from fridgefeast_env import gamekit as kit

NAMES = ["jack", "queen", "king"]
MOVES = ["pass", "bet"]


@kit.rule
def play_lowball(state, tables, action):
    kuhn.play(state, tables, action)
    if state.ending == kuhn.SHOWDOWN:
        reverse_scores(state)


@kit.rule
def rebuild_lowball(state, tables, seat, observation):
    made = kuhn.rebuild(state, tables, seat, observation)
    if state.ending == kuhn.SHOWDOWN:
        reverse_scores(state)
    return made


@kit.rule
def reverse_scores(state):
    for seat in range(kuhn.SEATS):
        state.score[seat] = -state.score[seat]


class KuhnPosition(kit.Position):
    phase: Literal["betting", "over"]
    moves: list[Literal["pass", "bet"]]
    players: list[dict[str, int | str | None]]


class KuhnView(kit.View):
    phase: Literal["betting", "over"]
    moves: list[Literal["pass", "bet"]]
    players: list[dict[str, int | str | None]]


class Lowball(kuhn.KuhnPoker, kit.HasWords):
    """The lower card wins a showdown."""

    version = 1
    engine = kuhn.KuhnPoker.engine._replace(play=play_lowball, rebuild=rebuild_lowball)
    position_model = KuhnPosition
    view_model = KuhnView

    def write_position(self, state):
        return {
            "phase": "betting" if state["ending"] == kit.PLAYING else "over",
            "moves": [MOVES[move] for move in state["moves"][: state["move_count"]]],
            "players": [{"card": NAMES[state["cards"][seat]], "chips": int(state["score"][seat])} for seat in (0, 1)],
        }

    def read_position(self, position, one):
        shown = [player["card"] for player in position.players]
        rest = [name for name in NAMES if name not in shown]
        one["cards"] = [NAMES.index(name or rest.pop()) for name in [*shown, None]]
        one["moves"] = [*map(MOVES.index, position.moves), kit.NONE, kit.NONE, kit.NONE][:3]
        one["move_count"] = len(position.moves)
        one["score"][0, :2] = [player["chips"] for player in position.players]

    read_view = read_position

    def hide(self, position, seat):
        players = [dict(player) for player in position["players"]]
        if position["end_reason"] != "showdown":
            players[1 - seat]["card"] = None
        return {"phase": position["phase"], "moves": position["moves"], "players": players}

    def describe(self, position, action):
        return MOVES[action]

    def narrate(self, before, action, after, seat):
        return [{"type": MOVES[action], "seat": before["player"], "text": f"{MOVES[action].title()}."}]

    def draw_text(self, view):
        return f"{view['players']} {view['moves']}"


kit.register_game("kuhn_poker-v1", Lowball)

# One engine has all the compiled faults, and an option picks among them, so that it is compiled once.
(
    SOUND,
    STALE_FIELD,
    FIXED_OPENER,
    PARTIAL_MASK,
    EMPTY_MASK,
    MASK_OVERRUN,
    SECRET_MASK,
    NO_SUCH_SEAT,
    NO_SUCH_ENDING,
    FORFEIT_ENDING,
    LAST_MOVER_STAYS,
    HUGE_SCORE,
    ENDLESS,
    UNWRITTEN,
    OVERRUN,
    OUT_OF_BOUNDS,
    FRACTION,
    LEAK,
    REFUSING,
    FORGETS_SCORE,
    FORGETS_FORFEIT,
    WILD_GREEDY,
) = range(22)


class FaultyTables(kit.Tables):
    fault: kit.Int64


@kit.rule
def deal(state, tables):
    old_move = state.moves[0]
    kuhn.deal(state, tables)
    if tables.fault == STALE_FIELD:
        state.moves[0] = old_move
    if tables.fault == FIXED_OPENER:
        state.player = state.first_player = 0


@kit.rule
def write_mask(state, tables, mask):
    mask[kuhn.PASS] = tables.fault != EMPTY_MASK
    if tables.fault == SECRET_MASK:
        mask[kuhn.BET] = state.cards[2] != kuhn.JACK
    elif tables.fault != PARTIAL_MASK:
        mask[kuhn.BET] = tables.fault != EMPTY_MASK
    if tables.fault == MASK_OVERRUN:
        mask[len(mask)] = 1


@kit.rule
def play(state, tables, action):
    if tables.fault == ENDLESS:
        return
    kuhn.play(state, tables, action)
    if tables.fault == NO_SUCH_SEAT:
        state.player = 2
    if state.ending != kit.PLAYING:
        if tables.fault == NO_SUCH_ENDING:
            state.ending = 4
        if tables.fault == FORFEIT_ENDING:
            state.ending = 1
        if tables.fault == LAST_MOVER_STAYS:
            state.player = 1 - state.first_player
        if tables.fault == HUGE_SCORE:
            state.score[0] = 3


@kit.rule
def observe(state, tables, seat, out):
    last = out[len(out) - 1]
    kuhn.observe(state, tables, seat, out)
    if tables.fault == UNWRITTEN:
        out[len(out) - 1] = last
    if tables.fault == OVERRUN:
        kit.put(out, tables.at.moves, 6, 1)
    if tables.fault == OUT_OF_BOUNDS:
        kit.put(out, tables.at.cards, 0, 2)
    if tables.fault == FRACTION:
        out[0] = 0.5
    if tables.fault == LEAK and state.cards[1 - seat] == kuhn.KING:
        kit.put(out, tables.at.forfeiter, 1, 1)


@kit.rule
def rebuild(state, tables, seat, observation):
    made = kuhn.rebuild(state, tables, seat, observation)
    if tables.fault == FORGETS_SCORE:
        state.score[0] = 0
    if tables.fault == FORGETS_FORFEIT:
        state.forfeiter = kit.NONE
    return made and tables.fault != REFUSING


@kit.rule
def greedy(tables, observation, mask):
    return 2 if tables.fault == WILD_GREEDY else kuhn.PASS


class FaultyOptions(kit.Options):
    fault: int = SOUND


class Faulty(kuhn.KuhnPoker):
    name = "kuhn_faulty"
    engine = kit.Engine(deal, write_mask, play, observe, rebuild, greedy)
    tables_dtype = kit.record_dtype(FaultyTables, kuhn.PARTS)
    options_model = FaultyOptions

    def fill_tables(self, tables):
        super().fill_tables(tables)
        tables["fault"] = self.options.fault


kit.register_game("kuhn_faulty-v0", Faulty)
