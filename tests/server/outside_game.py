"""Kuhn poker with views, and nothing more, served as any outside game would be. A test runs this as a program."""

import json

from fastapi.testclient import TestClient

from examples.kuhn_poker import KuhnPoker
from fridgefeast_env import gamekit as kit
from fridgefeast_env.server import create_app
from tests import entropy
from tests.server.serving import deal


class Position(kit.Position):
    phase: str
    moves: list[int]
    players: list[int]


class View(kit.View):
    phase: str
    moves: list[int]
    players: list[int | None]


class KuhnWithViews(KuhnPoker, kit.HasPositions):
    version = 1
    position_model = Position
    view_model = View

    def write_position(self, state):
        return {
            "phase": "bet" if state["ending"] == kit.PLAYING else "over",
            "moves": state["moves"][: state["move_count"]].tolist(),
            "players": state["cards"][:2].tolist(),
        }

    def read_position(self, position, one):
        one["cards"] = [*position.players, 3 - sum(position.players)]
        one["moves"] = [*position.moves, *[kit.NONE] * (3 - len(position.moves))]
        one["move_count"] = len(position.moves)

    def hide(self, position, seat):
        cards = [card if other == seat else None for other, card in enumerate(position["players"])]
        return {"phase": position["phase"], "moves": position["moves"], "players": cards}

    def read_view(self, view, one):
        cards = [(view.players[view.seat] + 1) % 3 if card is None else card for card in view.players]
        self.read_position(view.model_copy(update={"players": cards}), one)


def main():
    entropy.start_again()
    kit.register_game("kuhn_poker-v1", KuhnWithViews)
    client = TestClient(create_app(policy="greedy"))
    (seat,) = deal(client, game="kuhn_poker-v1", players=["human", "greedy"])
    advice = client.post("/v1/act", json={"policy": "greedy", "view": seat.get().json()["view"]}).json()
    end = seat.play(2)
    review = client.post("/v1/review", json={"replay": seat.get("/replay").json()}).json()
    found = {
        "pages": {game: entry["page"] for game, entry in client.get("/v1/policies").json().items()},
        "moves": [move["text"] for move in advice["moves"]],
        "phase": end["view"]["phase"],
        "last_chances": sorted(review["steps"][-1]["chances"]),
        "is_typed": "KuhnPokerV1View" in client.get("/openapi.json").json()["components"]["schemas"],
    }
    try:
        create_app(game="kuhn_poker-v0")
    except ValueError as error:
        found["refusal"] = str(error)
    print(json.dumps(found))
