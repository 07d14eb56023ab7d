"""The JavaScript package gives what Python and the server give, in Node and in real Chromium."""

import functools
import json
import os
import random
import shutil
import subprocess
import threading
from collections import Counter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

from fridgefeast_env import fridge_feast_v0, load_policy
from fridgefeast_env.bots.policy_format import metadata_for
from fridgefeast_env.bots.portable import describe_layout
from fridgefeast_env.core import registry
from fridgefeast_env.core.completion import read_loose_view
from tests.helpers import GAMES, ROOT, SAMPLES, playthrough
from tests.server.javascript.card_sets import CARD_SETS
from tests.server.javascript.damage import damaged, eight_recipes_cooked
from tests.server.serving import running_server

PACKAGE = ROOT / "examples/javascript"
SCRIPTS = Path(__file__).parent / "javascript"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
NODE = ["node", "--liftoff-only"]  # Optimising the runtime's WebAssembly would take longer than most of these tests.
MEMORY = 3

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (PACKAGE / "node_modules").exists(), reason="run `npm install` in examples/javascript"),
]


def run(*command, **details):
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **details)


def ask(folder, views, **request):
    result = run(*NODE, SCRIPTS / "ask.mjs", folder, input=json.dumps({"views": views, **request}))
    assert result.returncode == 0, result.stderr[-2000:]
    return json.loads(result.stdout)


def views_to_move(name, games, **options):
    played = (game for seed in range(games) for game in playthrough(name, seed, **options))
    return [game.view(game.player) for game in played if not game.is_over]


def write_policy(path, rules, mask_type="int8", deterministic=False, memory=False):
    """A file with random weights, as another framework might write it: it leaves the mask to its reader."""
    inputs = f"float[N, {rules.layout.size}] observation, {mask_type}[N, {rules.num_actions}] action_mask"
    outputs = f"float[N, {rules.num_actions}] logits"
    shapes = {"weights": (rules.layout.size, rules.num_actions)}
    nodes = "logits = MatMul(observation, weights)"
    if memory:
        inputs += f", float[N, {MEMORY}] memory"
        outputs += f", float[N, {MEMORY}] next_memory"
        shapes |= {"noticing": (rules.layout.size, MEMORY), "recalling": (MEMORY, rules.num_actions)}
        nodes = """noticed = MatMul(observation, noticing)  next_memory = Add(memory, noticed)
            plain = MatMul(observation, weights)  recalled = MatMul(memory, recalling)  logits = Add(plain, recalled)"""
    header = '<ir_version: 9, opset_import: ["" : 17]>'
    model = onnx.parser.parse_model(f"{header} policy ({inputs}) => ({outputs}) {{ {nodes} }}")
    chance = np.random.default_rng(0)
    for name, shape in shapes.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(chance.normal(0, 0.1, shape).astype("f4"), name))
    onnx.helper.set_model_props(model, metadata_for(rules, deterministic=deterministic))
    onnx.save(model, path)
    return path


@pytest.fixture
def publish(cli, tmp_path):
    """Run `fridgefeast layout`, and return the folder that it wrote."""

    def publish(name, policy="strong-v1", cards=None, samples=8, **options):
        flags = [word for key, value in options.items() for word in ("--option", f"{key}={json.dumps(value)}")]
        if isinstance(cards, dict):
            (tmp_path / "cards.json").write_text(json.dumps(cards))
            cards = tmp_path / "cards.json"
        if cards:
            flags += ["--cards", cards]
        folder = tmp_path / "web"
        code, _, errors = cli(
            "layout", "--game", name, "--policy", policy, "--samples", samples, "--out", folder, *flags
        )
        assert code == 0, errors
        return folder

    return publish


def assert_sees(answer, game, seat):
    seen, rules = game.observe(seat), game.rules
    differing = np.flatnonzero(seen["observation"] != answer["observation"])
    assert {rules.layout.part_at(index).name for index in differing} == set(), game.view(seat)


def test_check_js_passes_the_samples(publish, name, seats):
    folder = publish(name, "strong-v1", samples=100, num_players=seats)
    result = run(*NODE, PACKAGE / "check.js", folder / "layout.json", folder / "policy.onnx")
    assert result.stdout == "100 samples match\n", result.stderr[-2000:]


def test_check_js_passes_the_network_for_any_cards(publish):
    folder = publish("fridge_feast", "strong-v2", "food-truck", num_players=3)
    result = run(*NODE, PACKAGE / "check.js", folder / "layout.json", folder / "policy.onnx")
    assert result.stdout == "8 samples match\n", result.stderr[-2000:]


def test_check_js_passes_a_published_layout_with_its_own_policy_only():
    layout = ROOT / "docs/layouts/fridge_feast-2p.json"
    outcomes = {"strong-v1-2p": "8 samples match", "easy-v1-2p": "the logits differ", "easy-v1-3p": "another layout"}
    for policy, words in outcomes.items():
        result = run(*NODE, PACKAGE / "check.js", layout, ROOT / f"policies/fridge_feast/{policy}.onnx")
        assert words in result.stdout + result.stderr
        assert (result.returncode == 0) == (policy == "strong-v1-2p")


@pytest.mark.parametrize("label", CARD_SETS)
def test_any_card_set_is_seen_as_python_sees_it(publish, tmp_path, label):
    name, cards, options = CARD_SETS[label]
    path = write_policy(tmp_path / "mine.onnx", registry.ruleset(name, cards=cards, **options))
    policy = load_policy(path, name, cards=cards, **options)
    games = []
    while len(games) < 400:
        games += [game.clone() for game in playthrough(name, len(games), cards=cards, **options)][:-1]
    # One view in four is that of a seat which may be waiting.
    asked = [(game, game.player if step % 4 else step // 4 % game.num_players) for step, game in enumerate(games)]
    answers = ask(publish(name, path, cards, **options), [game.view(seat) for game, seat in asked])
    for (game, seat), answer in zip(asked, answers, strict=True):
        assert "observation" in answer, answer
        assert_sees(answer, game, seat)
        assert answer["mask"] == game.observe(seat)["action_mask"].tolist()
        if seat == game.player:
            assert np.allclose(answer["logits"], policy.logits(game.observe(seat)), rtol=0, atol=1e-3)
            assert answer["action"] in game.legal_actions()
            assert answer["assumed"] == answer["warnings"] == []
        else:
            assert f"it is player {game.player}'s turn" in answer["refusal"]


@pytest.fixture(scope="module")
def server():
    with running_server("--policy", "strong-v1", "--only-cards") as client:
        yield client


def test_views_are_accepted_completed_and_refused_as_on_the_server(publish, server, name):
    views = list(damaged(views_to_move(name, 6, num_players=3, first_player=1), 1000, random.Random(0)))
    for view in views[::2]:  # Damage makes the list wrong, and then most views would be refused for that alone.
        view.pop("legal_actions", None)
    outcomes = Counter()
    for view, answer in zip(views, ask(publish(name, "strong-v1", num_players=3), views), strict=True):
        reply = server.post("/v1/act", json={"view": view, "policy": "strong-v1"})
        assert reply.status_code in (200, 409, 422)
        if reply.status_code != 200 or len(view.get("players", [0] * 3)) != 3:
            assert "refusal" in answer, (reply.text, view)
            outcomes["refused"] += 1
            continue
        assert "refusal" not in answer, (answer["refusal"], view)
        served = reply.json()
        assert sorted(answer["assumed"]) == sorted(served["assumed"]), view
        assert bool(answer["warnings"]) == bool(served["warnings"]), view
        chances = {move["action"]: move["probability"] for move in answer["moves"]}
        assert chances == pytest.approx({move["action"]: move["probability"] for move in served["moves"]}, abs=1e-3)
        assert answer["value"] == pytest.approx(served["value"], abs=1e-3)
        reading = read_loose_view(registry.ruleset_type(name), view, {})
        assert_sees(answer, reading.game, reading.seat)
        outcomes["idle" if reading.only_action is not None else "completed" if reading.assumed else "whole"] += 1
    assert len(outcomes) == 4 and min(outcomes.values()) > 20, outcomes


def test_it_chooses_within_a_views_legal_actions_and_remarks_as_the_server_does(publish, server):
    views = [fridge_feast_v0.new_game(seed=0).view(0) | {"legal_actions": [3, 20]}, eight_recipes_cooked()]
    answers = ask(publish("fridge_feast"), views)
    for view, answer in zip(views, answers, strict=True):
        served = server.post("/v1/act", json={"view": view, "policy": "strong-v1"}).json()
        assert answer["assumed"] == served["assumed"] != []
    assert answers[0]["moves"] == [{"action": 3, "probability": 1}]


def test_a_refusal_names_its_cause(publish):
    view = fridge_feast_v0.new_game(seed=0).view(0)
    *_, finished = playthrough("fridge_feast", 0)
    causes = {
        "round: this key is missing": {key: value for key, value in view.items() if key != "round"},
        "it has 3, and the layout is for 2": fridge_feast_v0.new_game(seed=0, num_players=3).view(0),
        "is doubled: found 2, and the cards have 1": view | {"recipe_discard": view["public_recipes"][:1]},
        'top_card: unknown ingredient "lego"': view | {"top_card": "lego"},
        "it is player 1's turn": view | {"player": 1},
        "the game is over": finished.view(0),
        'from the game "local_foods"': GAMES["local_foods"].module.new_game(seed=0).view(0),
        "not the layout's cards": fridge_feast_v0.new_game(seed=0, cards="food-truck").view(0),
        "should be an entry with keys, not null": None,
    }
    for cause, answer in zip(causes, ask(publish("fridge_feast"), list(causes.values())), strict=True):
        assert cause in answer["refusal"]


@pytest.mark.parametrize("options", [{}, {"skill": 0}, {"skill": 0.3}, {"skill": 0.6, "deterministic": True}], ids=str)
def test_moves_are_drawn_with_the_chances_that_python_gives(publish, name, options):
    policy, views = load_policy("strong-v1", name, **options), views_to_move(name, 1)[:40]
    draws = 200
    numbers = [0.5] * len(views) + ((np.arange(draws) + 0.5) / draws).tolist()
    answers = ask(publish(name), views + views[:1] * draws, options=options, numbers=numbers)
    for view, answer in zip(views, answers, strict=False):
        expected = policy.chances(policy.logits(view)[None])[0]
        assert [move["action"] for move in answer["moves"]] == view["legal_actions"]
        assert [move["probability"] for move in answer["moves"]] == pytest.approx(
            expected[view["legal_actions"]], abs=1e-3
        )
    # Evenly spread numbers pick each move in proportion to its chance.
    drawn = np.bincount([answer["action"] for answer in answers[len(views) :]], minlength=len(expected))
    assert drawn / draws == pytest.approx(policy.chances(policy.logits(views[0])[None])[0], abs=1.1 / draws)


@pytest.mark.parametrize("mask_type", ["bool", "float", "int64"])
def test_a_deterministic_file_with_memory_plays_the_game_that_python_plays(publish, tmp_path, mask_type):
    rules = registry.ruleset("fridge_feast")
    path = write_policy(tmp_path / "mine.onnx", rules, mask_type, deterministic=True, memory=True)
    policy = load_policy(path)
    views = [view for view in views_to_move("fridge_feast", 1) if view["seat"] == 0]
    memory, differences = policy.initial_memory(), 0
    for view, answer in zip(views, ask(publish("fridge_feast", path), views, remember=True), strict=True):
        action, memory = policy.act(view, memory)
        assert (answer["action"], answer["value"]) == (action, None)
        assert answer["memory"] == pytest.approx(memory, abs=1e-3)
        differences += action != policy.act(view)
    assert differences, "the memory should change some move"


def load(layout, policy, then="", **options):
    """Load a bot in Node, and run some code with it."""
    code = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ loadBot }} from "./bot.js";
        const layout = JSON.parse(readFileSync(0, "utf8"));
        const load = () => loadBot({json.dumps(str(policy))}, layout, {json.dumps(options)});
        const bot = await load();
        {then}"""
    return run(*NODE, "--expose-gc", "--input-type=module", "--eval", code, cwd=PACKAGE, input=json.dumps(layout))


def decision(layout, policy, view, **options):
    result = load(layout, policy, f"console.log(JSON.stringify(await bot.decide({json.dumps(view)})))", **options)
    assert result.returncode == 0, result.stderr[-2000:]
    return json.loads(result.stdout)


@pytest.mark.parametrize("policy", ["strong-v1", "strong-v2"])
def test_a_policy_for_another_deck_of_the_same_sizes_is_refused(publish, policy):
    game = fridge_feast_v0.new_game(seed=0, cards=fridge_feast_v0.random_cards(1, same_layout=True))
    layout, path = describe_layout(game.rules), publish("fridge_feast", policy, samples=1) / "policy.onnx"
    assert "the policy is for other cards" in load(layout, path).stderr
    assert "other cards" in decision(layout, path, game.view(0), allowOtherCards=True)["warnings"][0]
    del layout["digests"]
    assert "too old to tell" in decision(layout, path, game.view(0))["warnings"][0]


def test_the_file_says_how_it_plays_when_the_layout_is_the_servers(server):
    layout = server.get("/v1/layout/fridge_feast").json()
    view = fridge_feast_v0.new_game(seed=0, max_rounds=9).view(0)
    path = SAMPLES / "policy-2-deterministic.onnx"
    answer = decision(layout, path, view)
    assert {move["action"]: move["probability"] for move in answer["moves"]}[load_policy(path).act(view)] == 1
    assert answer["warnings"] == ["the policy was trained with max_rounds=60, not 9, so it may play worse"]
    assert "not a policy file" in load(layout, PACKAGE / "index.html").stderr


def test_a_released_bot_gives_its_memory_back():
    layout = json.loads((ROOT / "docs/layouts/fridge_feast-2p.json").read_text())
    code = """
        const size = () => (gc(), gc(), process.memoryUsage().rss);
        const before = size();
        for (let count = 0; count < 60; count++) await (await load()).release();
        console.log(size() - before);
        await bot.release();
        await bot.release();
        await bot.act(layout.samples[0].view);"""
    result = load(layout, ROOT / "policies/fridge_feast/strong-v1-2p.onnx", code)
    assert int(result.stdout) < 30e6, "sixty bots that are never released take 60 MB"
    assert "this bot has been released" in result.stderr


def test_a_bad_option_is_refused(publish):
    folder = publish("fridge_feast")
    for options, cause in [({"skill": 30}, "skill must be a number from 0 to 1"), ({"skil": 1}, "unknown option")]:
        result = run(*NODE, SCRIPTS / "ask.mjs", folder, input=json.dumps({"views": [], "options": options}))
        assert result.returncode != 0 and cause in result.stderr


def test_the_packed_package_runs_and_its_types_fit_what_python_writes(publish, tmp_path):
    installed = tmp_path / "node_modules/fridgefeast-bot"
    (packed,) = json.loads(run("npm", "pack", "--dry-run", "--json", "--offline", cwd=PACKAGE).stdout)
    for file in packed["files"]:
        (installed / file["path"]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PACKAGE / file["path"], installed / file["path"])
    (installed / "node_modules").symlink_to(PACKAGE / "node_modules")
    result = run(*NODE, "--input-type=module", "--eval", 'import { loadBot } from "fridgefeast-bot"', cwd=tmp_path)
    assert result.returncode == 0, result.stderr

    source = (SCRIPTS / "usage.mts").read_text()
    for name in GAMES:
        layout = json.loads((publish(name, samples=1) / "layout.json").read_text())
        del layout["cards"]["format"]
        source += f"export const {name}: Layout = {json.dumps(layout)};\n"
        source += f"export const {name}_views: View[] = {json.dumps(views_to_move(name, 1))};\n"
    (tmp_path / "usage.mts").write_text(source)
    tsc = PACKAGE / "node_modules/.bin/tsc"
    result = run(tsc, "--strict", "--noEmit", "--module", "nodenext", "usage.mts", cwd=tmp_path)
    assert result.returncode == 0, result.stdout[:2000]


@pytest.fixture
def static_site(tmp_path):
    """The package's folder on a plain file server, with whatever is published beside it."""
    for path in PACKAGE.iterdir():
        if path.name != "web":
            (tmp_path / path.name).symlink_to(path)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}/"
        files.shutdown()


def test_it_plays_in_chromium_from_static_files(publish, static_site, name):
    from playwright.sync_api import expect, sync_playwright

    samples = json.loads((publish(name, samples=30) / "layout.json").read_text())["samples"]
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, ONLY_LOOPBACK]).new_page()
        page.set_default_timeout(180_000)
        errors, fetched = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(static_site)
        page.click("#ask")
        expect(page.locator("#answer")).to_contain_text("Action", timeout=180_000)
        assert int(page.inner_text("#answer").split()[1].rstrip(":")) in samples[0]["view"]["legal_actions"]
        page.fill("#view", json.dumps(samples[0]["view"] | {"seat": 9}))
        page.click("#ask")
        expect(page.locator("#answer")).to_contain_text("view: seat: should be a whole number", timeout=180_000)
        logits = page.evaluate("""async () => {
            const { loadBot } = await import("./bot.js");
            const layout = await (await fetch("web/layout.json")).json();
            const bot = await loadBot(new URL("web/policy.onnx", location), layout);
            return Promise.all(layout.samples.map((sample) => bot.logits(sample.view)));
        }""")
    assert np.allclose(logits, [sample["logits"] for sample in samples], rtol=0, atol=1e-3)
    assert not errors
    assert all(url.startswith(static_site) for url in fetched)
    runtime = {url.rpartition("/")[2] for url in fetched if "node_modules" in url}
    assert runtime == {"ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"}
