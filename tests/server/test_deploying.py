"""The app inside other apps, behind proxies, and under its settings."""

import json
import mimetypes
import os
import re
import shutil
from pathlib import Path

import fastapi_offline.core
import pytest
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer
from fastapi.testclient import TestClient

from fridgefeast_env import fridge_feast_v0, local_foods_v0
from fridgefeast_env.server import create_app, static
from fridgefeast_env.server.settings import ServerSettings
from tests.helpers import ROOT, python
from tests.server.serving import deal

SMALL = {"game": "fridge_feast", "policy": "greedy", "only_cards": True}
ACT = {"policy": "greedy", "view": fridge_feast_v0.new_game(seed=0).view(0)}
NEW = {"players": ["human", "greedy"]}


@pytest.fixture(scope="module")
def app():
    return create_app(**SMALL)


def operations(app):
    """Each method and path of the API."""
    paths = app.openapi()["paths"]
    return [(method, re.sub("{.*}", "x", path)) for path, methods in paths.items() for method in methods]


def test_a_dependency_of_the_including_app_guards_every_route(app):
    def signed_in(request: Request):
        if "x-user" not in request.headers:
            raise HTTPException(418)

    outer = FastAPI()
    outer.include_router(app.router, prefix="/bots", dependencies=[Depends(signed_in)])
    with TestClient(outer) as client:
        for method, path in [*operations(app), ("get", "/"), ("get", "/page/index.html")]:
            for body in (json.dumps(ACT), "{"):
                assert client.request(method, f"/bots{path}", content=body).status_code == 418, path
        assert client.post("/bots/v1/act", json=ACT, headers={"x-user": "a"}).status_code == 200


@pytest.mark.parametrize("way", ["mounted", "included"])
def test_inside_another_app_it_works_and_keeps_its_errors(app, way):
    outer = FastAPI()
    if way == "mounted":
        outer.mount("/bots", app)
    else:
        outer.include_router(app.router, prefix="/bots")
    with TestClient(outer, base_url="http://testserver/bots") as client:
        assert deal(client, **NEW)[0].play(2)["turn"] >= 2
        assert [client.get(path).status_code for path in ("/", "/boards/fridge_feast/board.js")] == [200, 200]
        for body, status in (("{", 400), (" " * 2_000_000, 413), ("{}", 422), ('{"view": {"game": "x"}}', 422)):
            reply = client.post("/v1/act", content=body)
            assert reply.status_code == status and isinstance(reply.json()["detail"], str)
    assert "/bots/v1/act" in outer.openapi()["paths"] or way == "mounted"


@pytest.mark.parametrize("content_type", [None, "application/x-www-form-urlencoded", "text/plain", "application/json"])
def test_a_body_is_json_whatever_its_content_type(app, content_type):
    headers = {"content-type": content_type} if content_type else {}
    assert TestClient(app).post("/v1/act", content=json.dumps(ACT), headers=headers).status_code == 200


@pytest.mark.parametrize("content_type", [None, "text/plain", "text/plain; a=application/json", "multipart/form-data"])
def test_a_page_of_another_origin_cannot_post_unasked(content_type):
    client = TestClient(create_app(**SMALL, allow_origin="http://localhost:5173/", max_games=3))

    def deal_from(origin, **more):
        headers = {"origin": origin} | ({"content-type": content_type} if content_type else {}) | more
        return client.post("/v1/games", content=json.dumps(NEW), headers=headers)

    for origin in ("http://localhost:1", "null", "http://testserver:1"):
        assert deal_from(origin).status_code == 403 and deal_from(origin).json()["cause"] == "other_origin"
    assert deal_from("http://localhost:5173").is_success and deal_from("http://testserver").is_success
    assert deal_from("https://proxy.test", **{"sec-fetch-site": "same-origin"}).is_success


def test_an_including_app_decides_which_origins_may_send_json(app):
    outer = FastAPI()
    outer.include_router(app.router)
    outer.add_middleware(CORSMiddleware, allow_origins=["http://localhost:5173"], allow_methods=["*"])
    assert TestClient(outer).post("/v1/act", json=ACT, headers={"origin": "http://localhost:5173"}).is_success


def test_a_game_is_played_behind_the_bearer_login_of_an_including_app(app):
    outer = FastAPI()
    outer.include_router(app.router, dependencies=[Depends(HTTPBearer())])
    (seat,) = deal(TestClient(outer, headers={"Authorization": "Bearer login"}), **NEW)
    assert seat.play(2)["turn"] >= 2


def test_the_token_may_be_a_bearer_token(app):
    (seat,) = deal(TestClient(app), **NEW)
    seat.headers = {"Authorization": f"Bearer {seat.headers['X-Seat-Token']}"}
    assert seat.play(2)["turn"] >= 2


def test_the_health_check_answers_head(app):
    assert TestClient(app).head("/v1/health").status_code == 200


def test_a_missing_token_is_a_401(app):
    reply = TestClient(app).post("/v1/games/x/moves", content="{")
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_a_key_from_the_environment_guards_all_but_the_health_and_the_page(monkeypatch):
    monkeypatch.setenv("FRIDGEFEAST_API_KEY", "sesame")
    monkeypatch.setenv("FRIDGEFEAST_POLICY", "greedy, random")
    monkeypatch.setenv("FRIDGEFEAST_GAME", "local_foods")
    app = create_app(game="fridge_feast")
    client = TestClient(app)
    for method, path in operations(app):
        for headers in ({}, {"X-API-Key": "sesam\xe9".encode("latin-1")}):
            reply = client.request(method, path, headers=headers)
            assert path == "/v1/health" or (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "APIKey")
    assert client.get("/v1/health").is_success and "sesame" not in client.get("/openapi.json").text
    assert client.get("/").is_success
    listing = client.get("/v1/policies", headers={"X-API-Key": "sesame"}).json()
    assert {game: entry["policies"]["2"] for game, entry in listing.items()} == {"fridge_feast": ["greedy", "random"]}


@pytest.mark.parametrize(
    ("key", "value"), [("api_key", ""), ("max_games", "many"), ("root_path", "/a b"), ("data", "")]
)
def test_a_bad_setting_is_refused_in_one_line(monkeypatch, key, value):
    monkeypatch.setenv(f"FRIDGEFEAST_{key.upper()}", value)
    with pytest.raises(ValueError, match=rf"^{key}: [^\n]*$"):
        create_app(**SMALL)


@pytest.mark.parametrize(
    ("variable", "meant"),
    [
        ("FRIDGEFEAST_APIKEY", "API_KEY"),
        ("FRIDGEFEAST_KEY", "API_KEY"),
        ("FRIDGEFEAST_API_TOKEN", "API_KEY"),
        ("FRIDGEFEAST_API_KEY_FILE", "API_KEY"),
        ("FRIDGE_FEAST_API_KEY", "API_KEY"),
        ("FRIDGEFEST_API_KEY", "API_KEY"),
        ("fridgefeast-api-key", "API_KEY"),
        ("FRIDGEFEAST_DATA_DIR", "DATA"),
        ("FRIDGEFEAST_ALLOW_ORIGINS", "ALLOW_ORIGIN"),
    ],
)
def test_a_near_miss_of_a_settings_name_is_refused(monkeypatch, cli, variable, meant):
    monkeypatch.setenv(variable, "sesame")
    with pytest.raises(ValueError, match=rf"{variable} .* FRIDGEFEAST_{meant}\?"):
        create_app(**SMALL)
    code, _, errors = cli("serve", "--port", 99999)  # With this port it can never start.
    assert code != 0 and variable in errors and "sesame" not in errors


def test_any_other_variable_of_ours_draws_a_warning(monkeypatch):
    monkeypatch.setenv("FRIDGEFEAST_VERSION", "1")
    with pytest.warns(UserWarning, match="FRIDGEFEAST_VERSION is no setting"):
        create_app(**SMALL)


@pytest.mark.filterwarnings("error::UserWarning")
def test_it_starts_beside_kubernetes_services_that_have_its_name(monkeypatch):
    address = "tcp://192.0.2.7:80"
    links = {"PORT": address, "PORT_80_TCP": address, "PORT_80_TCP_PORT": "80", "PORT_80_TCP_PROTO": "tcp"}
    links |= {"SERVICE_HOST": "192.0.2.7", "SERVICE_PORT": "80", "SERVICE_PORT_HTTP": "80"}
    for service in ("FRIDGEFEAST", "FRIDGEFEAST_API"):
        for key, value in links.items():
            monkeypatch.setenv(f"{service}_{key}", value)
    assert create_app(**SMALL) and ServerSettings.read({}).port == 8000


def test_the_page_and_the_docs_are_served_from_an_install_made_of_links(monkeypatch, tmp_path):
    def linked(folder, name):
        return Path(shutil.copytree(folder, tmp_path / name, copy_function=os.symlink))

    kind = type(fridge_feast_v0.new_game().rules)
    monkeypatch.setattr(static, "PAGE", linked(static.PAGE, "page"))
    monkeypatch.setattr(kind, "page_folder", linked(kind.page_folder, "board"))
    monkeypatch.setattr(fastapi_offline.core, "_STATIC_PATH", linked(fastapi_offline.core._STATIC_PATH, "docs"))
    client = TestClient(create_app(**SMALL))
    for path in ("/", "/boards/fridge_feast/board.js", "/static-offline-docs/swagger-ui.css"):
        assert client.get(path).is_success, path
    assert client.get("/page/%2e%2e/board/board.js").status_code == 404


def test_a_flag_that_only_a_server_can_apply_draws_a_warning():
    with pytest.warns(UserWarning, match="port has no effect"):
        create_app(**SMALL, port=9000)


def test_a_prefix_works_whether_or_not_the_proxy_strips_it():
    client = TestClient(create_app(**SMALL, root_path="bots/"))
    links = re.findall(r"""(?:src="|href="|url: ')([^"']+)""", client.get("/docs").text)
    assert len(links) == 4 and all(link.startswith("/bots/") for link in links)
    for path in [*links, "/bots/", "/bots/v1/policies", "/bots/page/index.html"]:
        assert client.get(path).status_code == client.get(path.removeprefix("/bots")).status_code == 200
    assert client.get("/openapi.json").json()["servers"] == [{"url": "/bots"}]
    assert client.get("/bots", follow_redirects=False).headers["location"].endswith("/bots/")


def test_scripts_have_their_type_on_a_system_that_calls_them_text_and_no_other_file_is_served():
    mimetypes.add_type("text/plain", ".js")
    client = TestClient(create_app(**SMALL))
    for path in ("/boards/fridge_feast/board.js", "/static-offline-docs/swagger-ui-bundle.js"):
        assert client.get(path).headers["content-type"].startswith("text/javascript")
    for path in ("/page/%2e%2e/app.py", f"/page/{__file__}", "/page/%00", "/page/", "/boards/x/board.js"):
        assert client.get(path).is_client_error


def card_sets(**settings):
    listing = TestClient(create_app(**{"policy": "greedy"} | settings)).get("/v1/policies").json()
    return [(game, list(entry["cards"])) for game, entry in listing.items()]


def test_the_shipped_card_sets_are_offered_after_the_operators_unless_told_otherwise():
    fridge_feast = "fridge_feast", ["standard", "food-truck", "party"]
    assert card_sets() == [fridge_feast, ("local_foods", ["standard", "harbour-town"])]
    assert card_sets(cards="harbour-town") == [("local_foods", ["harbour-town", "standard"]), fridge_feast]
    assert card_sets(cards="harbour-town", only_cards=True) == [("local_foods", ["harbour-town"])]
    own_party = fridge_feast_v0.random_cards(1) | {"name": "Party"}
    assert card_sets(game="fridge_feast", cards=own_party) == [("fridge_feast", ["Party", "standard", "food-truck"])]


def test_several_card_sets_of_both_games():
    client = TestClient(create_app(cards=["food-truck", "standard", "harbour-town"], only_cards=True, policy="greedy"))
    listing = client.get("/v1/policies").json()
    assert {game: list(entry["cards"]) for game, entry in listing.items()} == {
        "fridge_feast": ["food-truck", "standard"],
        "local_foods": ["standard", "harbour-town"],
    }
    assert listing["local_foods"]["options"]["days"].items() >= {"default": 7, "minimum": 1, "maximum": 28}.items()
    shown = deal(client, game="local_foods", cards="Harbour-Town", **NEW)[0].play(3)
    layout = client.get("/v1/layout/local_foods", params={"cards": shown["cards"]}).json()
    assert shown["cards"] == "harbour-town" and layout["cards"]["name"] == shown["view"]["cards"]["name"]
    for view in (shown["view"], ACT["view"], local_foods_v0.new_game().view(0)):
        assert client.post("/v1/act", json=ACT | {"view": view}).status_code == 200
    unknown = client.post("/v1/act", json=ACT | {"view": fridge_feast_v0.new_game(cards="random:1").view(0)})
    assert "has not loaded these cards" in unknown.json()["detail"]


def test_a_faulty_card_set_is_refused_as_the_game_that_it_is_for():
    cards = local_foods_v0.new_game().rules.cards.model_dump()
    cards["recipes"][0]["needs"][0] = "moon rock"
    with pytest.raises(ValueError, match="moon rock"):
        create_app(cards=cards, policy="greedy")


@pytest.mark.slow
def test_the_server_accepts_its_own_view_of_the_largest_card_set():
    def names(count, start):
        return [chr(0x1F300 + start + number) * 80 for number in range(count)]

    ingredients, tags = names(32, 0), names(16, 100)
    cards = {
        "ingredients": [{"name": name, "copies": 3 + (number < 24)} for number, name in enumerate(ingredients)],
        "recipes": [{"name": name, "points": 9, "needs": ingredients[:8], "tags": tags} for name in names(60, 200)],
        "goals": [{"name": n, "points": 1, "count": "recipes", "tag": tags[0], "at_least": 1} for n in names(32, 300)],
    }
    client = TestClient(create_app(cards=cards, policy="greedy"))
    view = deal(client, players=["human", "greedy", "greedy", "greedy"])[0].play(20)["view"]
    body = json.dumps(ACT | {"view": view}, indent=4)
    assert len(body) > 1 << 20 and client.post("/v1/act", content=body).status_code == 200


@pytest.mark.slow
def test_importing_it_without_the_extra_says_how_to_install_it():
    code = "import sys\nsys.modules['fastapi'] = None\ntry: import fridgefeast_env.server\n"
    assert 'pip install ".[serve]"' in python(f"{code}except ImportError as error: print(error)")


@pytest.mark.slow
def test_a_registered_game_is_served_if_it_has_views():
    found = json.loads(python("from tests.server.outside_game import main; main()", cwd=ROOT))
    assert "lacks the ability HasPositions" in found.pop("refusal")
    assert found == {
        "pages": {"fridge_feast": True, "local_foods": True, "kuhn_poker-v1": False},
        "moves": ["pass", "bet"],
        "phase": "over",
        "last_chances": [0, 1],
        "is_typed": True,
    }
