"""The statistics, the results file, and `--compare`."""

import csv
import json
import shutil

import numpy as np
import pytest

from fridgefeast_training.benchmark.harness import read_plan
from fridgefeast_training.benchmark.results import aggregates
from fridgefeast_training.benchmark.results.runs import PUBLISHED, PUBLISHED_CONFIGS, Results, read_results
from fridgefeast_training.benchmark.results.summary import summarise
from fridgefeast_training.benchmark.tasks import all_tasks, find_task
from tests.helpers import SAMPLES

# A row for each task. The expected values below are what rliable 1.2.0 gave for their transposes. Our intervals are not
# its bootstrap's; tests/arena/test_intervals.py checks them.
X = np.array([[0.6, 0.4, 0.8, 0.8, 0.3, 0.9], [0.5, 0.6, 0.8, 0.3, 0.7, 0.7], [0.3, 0.2, 0.2, 0.7, 0.9, 0.3]])
Y = np.array([[0.4, 0.3, 0.2, 0.4, 0.2], [0.3, 0.5, 0.4, 0.6, 0.6], [0.8, 0.4, 0.6, 0.5, 0.6]])


def test_a_performance_profile_is_rliables():
    shares, lows, highs = zip(*aggregates.performance_profile(X, np.array([0, 0.3, 0.45, 0.5, 0.7, 0.9])), strict=True)
    assert shares == pytest.approx([1, 0.6666666667, 0.6111111111, 0.5555555556, 0.2777777778, 0])
    assert all(low <= share <= high and low < high for low, share, high in zip(lows, shares, highs, strict=True))


def test_the_probability_of_improvement_and_the_interquartile_mean_are_rliables():
    assert aggregates.probability_of_improvement(X, Y).value == pytest.approx(0.6388888889)
    assert aggregates.interquartile_mean(X).value == pytest.approx(0.56)


def test_the_interquartile_mean_ignores_the_extremes():
    middle = aggregates.interquartile_mean([np.array([0.0, 0.25, 0.4375, 0.5]), np.array([0.5, 0.5625, 0.6, 1.0])])
    assert middle.value == 0.5 and middle.low < 0.5 < middle.high


def test_gaps_and_suites():
    def run(algo, task, share, **more):
        forfeits = {"training_forfeits": 0, "evaluation_forfeits": 0}
        return {"algo": algo, "task": task, "error": None, "win_share": share} | forfeits | more

    runs = [
        run("a", "unseen-cards-1-v1", 0.25, training_win_share=0.5),
        run("a", "unseen-cards-1-v1", 0.5, training_win_share=0.75),
        run("a", "secrets-shown-v1", 0.75),
        run("a", "duel-greedy-v1", 0.25),
        run("b", "duel-greedy-v1", 0.5),
    ]
    found = summarise(Results({each["task"]: find_task(each["task"]) for each in runs}, runs))
    assert [(gap["kind"], gap["gap"], gap["gap_interval"]) for gap in found["gaps"]] == [
        ("cards", 0.25, (0.25, 0.25)),
        ("secrets", 0.5, (-1, 1)),  # One run of each says nothing of their spread.
    ]
    alone, both = found["suites"]
    assert alone["tasks"] == ["unseen-cards-1-v1", "secrets-shown-v1"] and alone["improvement"] == []
    assert [(pair["algo"], pair["over"], pair["probability"]) for pair in both["improvement"]] == [("a", "b", 0)]


@pytest.mark.parametrize("version", [1, 2])
def test_stored_results_open_whole(version):
    path = SAMPLES / f"benchmark-results-{version}.json"
    stored = json.loads(path.read_text())
    results = read_results(path)
    assert stored["format"] == version and results.runs == stored["runs"]
    again = json.loads(json.dumps(summarise(results)["summary"]))
    for old, new in zip(stored["summary"], again, strict=True):
        figures = {key: value for key, value in old.items() if not key.endswith("_interval")}
        assert new | figures == new


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "newer than this release"),
        ({"tasks": {}}, r"runs\[0\]: its task"),
        ({"runs": [{"algo": "ppo"}]}, r"runs\[0\]: .*missing"),
        ({"runs": 7}, "runs: "),
    ],
)
def test_damaged_results_are_refused(tmp_path, change, cause):
    stored = json.loads((SAMPLES / "benchmark-results-2.json").read_text())
    (tmp_path / "results.json").write_text(json.dumps(stored | change))
    with pytest.raises(ValueError, match=cause):
        read_results(tmp_path)


def test_the_published_runs_are_of_todays_baselines_with_every_seed():
    trials = [trial.identity() for config in PUBLISHED_CONFIGS for trial in read_plan(config, {})]
    published = read_results(PUBLISHED)
    identities = [{key: run[key] for key in trials[0]} for run in published.runs]
    assert identities == trials
    assert published.tasks == {name: find_task(name) for name in published.tasks}
    assert {trial["task"] for trial in trials} == {
        task.id for task in all_tasks() if task.game in ("fridge_feast", "local_foods")
    }
    assert not any(run["error"] or run["flags"] for run in published.runs)
    assert all(run["seconds"] > 0 for run in published.runs if "graph" in run["algo"])


def test_compare_sets_a_folders_results_beside_the_published_ones_and_runs_nothing(cli, tmp_path):
    published = json.loads(PUBLISHED.read_text())
    template = next(run for run in published["runs"] if run["task"] == "duel-greedy-v1")
    own = [
        template | {"algo": "=mine", "win_share": 1.0, "flags": ["used 0 of its 300,000 steps"]},
        template | {"algo": "=mine", "task": "self-play-v2", "budget": 5},
    ]
    (tmp_path / "results.json").write_text(json.dumps(published | {"runs": own}))
    code, text, errors = cli("benchmark", "--out", tmp_path, "--compare")
    assert code == 0 and "leaves out self-play-v2" in errors and "FLAGGED: =mine on duel-greedy-v1" in text
    (suite,) = json.loads((tmp_path / "comparison/results.json").read_text())["suites"]
    chances = {pair["over"]: pair["probability"] for pair in suite["improvement"] if pair["algo"] == "=mine"}
    assert chances["ppo (published)"] == pytest.approx(1)
    row = next(csv.DictReader((tmp_path / "comparison/results.csv").read_text().splitlines()))
    assert (row["algo"], row["simulated_steps"], row["rewards"]) == ("'=mine", "0", "score")
    assert (tmp_path / "comparison/profiles.png").exists() and not (tmp_path / "runs").exists()


def test_compare_refuses_before_any_run(cli, tmp_path):
    out = tmp_path / "out"
    assert "has no results.json" in cli("benchmark", "--out", out, "--compare")[2]
    assert "no run of duel-greedy-v1" in cli("benchmark", "--out", out, "--steps", 5, "--compare")[2]
    assert "not a benchmark's" in cli("benchmark", "--out", out, "--compare", SAMPLES / "random-cards-v0.json")[2]
    assert not out.exists()


@pytest.mark.slow
def test_a_run_is_compared_with_results_of_the_first_format(cli, tmp_path):
    shutil.copytree(SAMPLES / "benchmark-3", tmp_path / "runs")
    words = "benchmark --algos dqn --seeds 1 --steps 256 --games 2 --out"
    code, text, _ = cli(*words.split(), tmp_path, "--compare", SAMPLES / "benchmark-results-1.json")
    assert code == 0 and "dqn (reference)" in text and "probability of improvement" in text
