"""The API's own description is true."""

import subprocess
import sys

import jsonschema
import pytest
from fastapi.testclient import TestClient

from fridgefeast_env.server import create_app
from tests.server.serving import deal, running_server

SCHEMATHESIS = """
request-timeout = 300

[checks.positive_data_acceptance]
# A schema cannot say that a view's cards add up, or which policies are loaded.
expected-statuses = ["2xx", "401", "403", "404", "409", "422"]
"""
# The routes of a hosted game are each given a game of their own, so that the requests get past the token.
WITH_A_GAME = """
[[operations]]
include-name = "{name}"
parameters = {{ "path.id" = "{id}", "query.timeout" = 0 }}
headers = {{ X-Seat-Token = "{token}" }}
"""
GAME_ROUTES = ["GET /v1/games/{id}", "DELETE /v1/games/{id}", "POST /v1/games/{id}/moves", "GET /v1/games/{id}/replay"]


@pytest.fixture(scope="module")
def client():
    return TestClient(create_app(policy=["strong", "greedy"]))


@pytest.fixture(scope="module")
def api(client):
    return client.get("/openapi.json").json()


def check(api, path, method, reply):
    """The reply's status is documented, and its body is of the documented type."""
    documented = api["paths"][path][method]["responses"][str(reply.status_code)]
    if reply.status_code != 204:
        jsonschema.validate(reply.json(), api | documented["content"]["application/json"]["schema"])


@pytest.mark.slow
def test_every_example_works_as_shown(client, api, name):
    shown, tried = api["paths"]["/v1/games"]["post"]["requestBody"]["content"]["application/json"]["examples"], set()
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            (seat,) = deal(client, **shown[name]["value"])
            values = {"id": seat.path.rpartition("/")[2]}
            for parameter in operation.get("parameters", []):
                if "examples" in parameter:
                    values[parameter["name"]] = parameter["examples"][name]["value"]
            body = None
            if "requestBody" in operation:
                content = operation["requestBody"]["content"]["application/json"]
                body = content["examples"][name]["value"]
                jsonschema.validate(body, api | content["schema"])
                tried.add(path)
            if path.endswith("/replay"):
                seat.play(10_000)
            reply = client.request(method, path.format(**values), json=body, headers=seat.headers)
            assert reply.is_success, (path, reply.text)
            check(api, path, method, reply)
    assert len(tried) == 4


def test_views_are_typed_so_that_a_client_can_check_them(api, module):
    view = module.new_game(seed=0, first_player="random").view(0)
    for body in ("ActRequest", "SeatReply"):
        schema = api | api["components"]["schemas"][body]["properties"]["view"]
        jsonschema.validate(view, schema)
        for wrong in ({"players": [{}, {}]}, {"game": "chess"}, {"options": {"first_player": "me"}}):
            with pytest.raises(jsonschema.ValidationError):
                jsonschema.validate(view | wrong, schema)


def test_every_error_is_documented_as_one_line(client, api):
    for methods in api["paths"].values():
        for operation in methods.values():
            for status, reply in operation["responses"].items():
                assert status < "400" or reply["content"]["application/json"]["schema"]["$ref"].endswith("/Error")
    check(api, "/v1/layout/{game}", "get", client.get("/v1/layout/fridge_feast?num_players=x"))


@pytest.mark.slow
def test_schemathesis_finds_no_mismatch(tmp_path):
    with running_server("--policy", "strong", "--policy", "greedy") as client:
        config = SCHEMATHESIS
        for name in GAME_ROUTES:
            (seat,) = deal(client)
            if name.endswith("replay"):
                seat.play(10_000)
            config += WITH_A_GAME.format(name=name, id=seat.path.split("/")[-1], token=seat.headers["X-Seat-Token"])
            if name.startswith("DELETE"):  # This check asks again with a wrong token, when the game is already gone.
                config += "checks.ignored_auth.enabled = false\n"
        (tmp_path / "schemathesis.toml").write_text(config)
        words = ["run", str(client.base_url.join("/openapi.json")), "--seed", "1", "--max-examples", "8"]
        result = subprocess.run(
            [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", *words],
            cwd=tmp_path,
            env={"no_proxy": "*"},
            capture_output=True,
            text=True,
            timeout=1500,
        )
    assert result.returncode == 0 and "Authentication failed" not in result.stdout, (
        result.stdout[-9000:] + result.stderr
    )
