"""A run's folder survives signals, damage, a full disk and a second run."""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import time
from unittest import mock

import pytest
import torch

from fridgefeast_env import load_policy
from fridgefeast_training import train
from fridgefeast_training.run import checkpoints
from tests.helpers import COMMAND, SAMPLES
from tests.training.own_code import Idle
from tests.training.runs import TINY, TINY_FLAGS, assert_same

FILES = ["checkpoint.pt", "logs", "policy.onnx", "progress.json", "settings.toml"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train(out=tmp_path_factory.mktemp("run"), steps=256, progress=False, **TINY).parent


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def refusal(cli, run):
    """The error of a `--resume` that must fail, and change nothing."""
    before = contents(run)
    code, _, errors = cli("train", "--out", run, "--resume", "--steps", 512)
    assert code == 1 and errors.count("\n") == 1 and contents(run) == before
    return errors


@pytest.mark.filterwarnings("error::UserWarning:fridgefeast")
def test_a_stored_run_of_format_2_resumes(tmp_path):
    run = shutil.copytree(SAMPLES / "run-2-fridge_feast", tmp_path / "run")
    train(out=run, resume=True, steps=512, progress=False)
    assert [point["steps"] for point in json.loads((run / "progress.json").read_text())["curve"]] == [256, 512]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_a_checkpoint_though_it_comes_twice(tmp_path, number):
    def send(update):
        if update.steps == 512:
            signal.raise_signal(number)
            signal.raise_signal(number)

    handler = signal.getsignal(number)
    with pytest.raises(KeyboardInterrupt, match="stopped after 512 decisions"):
        train(out=tmp_path, backend=Idle, callback=send, progress=False, **TINY)
    assert checkpoints.load(tmp_path / "checkpoint.pt")["steps"] == 512 and sorted(os.listdir(tmp_path)) == FILES
    assert signal.getsignal(number) == handler


def test_a_checkpoint_is_saved_though_the_signal_ends_the_learners_workers(tmp_path, monkeypatch):
    def lose_the_workers(learner, progress):
        signal.raise_signal(signal.SIGTERM)
        raise OSError("the workers are gone")

    def after_an_update(update):
        monkeypatch.setattr(Idle, "improve", lose_the_workers)

    with pytest.raises(KeyboardInterrupt, match="stopped after 256 decisions"):
        train(out=tmp_path, backend=Idle, callback=after_an_update, progress=False, **TINY)
    assert checkpoints.load(tmp_path / "checkpoint.pt")["steps"] == 256


def send_sigterm(update):
    signal.raise_signal(signal.SIGTERM)


def test_the_command_reports_sigterm_with_its_exit_code(cli, tmp_path):
    code, _, errors = cli("train", "--out", tmp_path, *TINY_FLAGS, "--callback", f"{__name__}:send_sigterm")
    assert code == 143 and "stopped after 256 decisions" in errors and sorted(os.listdir(tmp_path)) == FILES


def test_a_programs_own_handler_of_sigterm_runs_after_the_checkpoint(tmp_path):
    found = []
    before = signal.signal(signal.SIGTERM, lambda *details: found.extend(sorted(os.listdir(tmp_path))))
    try:
        with pytest.raises(KeyboardInterrupt):
            train(out=tmp_path, callback=send_sigterm, progress=False, **TINY)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert found == FILES


@pytest.mark.slow
def test_no_signal_loses_a_run(tmp_path):
    chance, steps, checkpoint = random.Random(0), 0, tmp_path / "checkpoint.pt"
    words = [*TINY_FLAGS, "--set=checkpoint_every=256", "--steps=1e9"]
    for stop in (signal.SIGINT, signal.SIGKILL, signal.SIGKILL, signal.SIGKILL, signal.SIGTERM):
        process = subprocess.Popen([*COMMAND, "train", "--out", tmp_path, *words], stderr=subprocess.PIPE, text=True)
        while not checkpoint.exists() or checkpoints.load(checkpoint)["steps"] < steps + 512:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        time.sleep(chance.random() / 2)
        process.send_signal(stop)
        errors = process.communicate(timeout=60)[1]
        if stop != signal.SIGKILL:
            assert process.returncode == 128 + stop and "--resume" in errors and "Traceback" not in errors
            assert sorted(os.listdir(tmp_path)) == FILES
        steps, words = checkpoints.load(checkpoint)["steps"], ["--resume"]
        load_policy(tmp_path / "policy.onnx")
    assert [point["steps"] for point in checkpoints.load(checkpoint)["curve"]] == list(range(256, steps + 1, 256))


def test_a_full_disk_loses_nothing(run, cli, monkeypatch):
    def on_each_file(descriptor):
        return OSError(errno.ENOSPC, "No space left on device") if os.fstat(descriptor).st_size > 10_000 else None

    full = mock.Mock()  # It raises from no code of a user's, which would get a traceback.
    full.side_effect = map(on_each_file, iter(lambda: full.call_args[0][0], None))

    before = {path: path.read_bytes() for path in (run / "checkpoint.pt", run / "policy.onnx")}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        code, _, errors = cli("train", "--out", run, "--resume", "--steps", 512)
    assert code == 1 and "No space left" in errors and "Traceback" not in errors
    assert all(path.read_bytes() == data for path, data in before.items()) and sorted(os.listdir(run)) == FILES
    assert cli("train", "--out", run, "--resume")[0] == 0
    assert checkpoints.load(run / "checkpoint.pt")["steps"] == 512


def test_a_second_run_is_kept_out_of_the_folder(run, cli):
    refusals = []
    train(out=run, resume=True, steps=512, callback=lambda update: refusals.append(refusal(cli, run)), progress=False)
    assert "in use by another run" in refusals[0]


def test_a_missing_checkpoint_never_costs_the_policy(run, cli):
    (run / "checkpoint.pt").unlink()
    assert "checkpoint.pt is missing" in refusal(cli, run)
    (run / "policy.onnx").unlink()
    (run / "progress.json").unlink()
    with pytest.warns(UserWarning, match="before its first checkpoint"):
        assert train(out=run, resume=True, progress=False).exists()


def test_a_damaged_checkpoint_is_refused_by_name(run, cli):
    path = run / "checkpoint.pt"
    whole, saved = path.read_bytes(), checkpoints.load(path)
    weight = whole.index(saved["network"]["first.weight"].numpy().tobytes()) + 100
    for damaged in (b"", whole[: len(whole) // 2], whole[:weight] + bytes([whole[weight] ^ 1]) + whole[weight + 1 :]):
        path.write_bytes(damaged)
        assert "checkpoint.pt: damaged" in refusal(cli, run)
    torch.save({"format": 2, "steps": 1}, path)
    assert "checkpoint.pt: not a whole checkpoint" in refusal(cli, run)
    torch.save(saved | {"learner": {}}, path)
    assert "checkpoint.pt does not fit" in refusal(cli, run)


@pytest.mark.slow
def test_no_flipped_byte_changes_what_a_checkpoint_loads_as(tmp_path):
    saved = {"steps": 7, "seconds": 0.5, "curve": [], "sizes": {}, "league": {}, "learner": {}}
    saved |= {"network": {"weight": torch.arange(9.0)}}
    whole, path, refused = checkpoints.to_bytes(saved), tmp_path / "checkpoint.pt", 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1 :])
        try:
            loaded = checkpoints.load(path)
        except ValueError:
            refused += 1
        else:
            assert_same(loaded, {"format": 2} | saved)
    assert refused > 36


def test_a_damaged_settings_file_is_refused_by_name(run, cli):
    text = (run / "settings.toml").read_text()
    for damaged in ("", text.replace("gae_lambda = 0.8", "gae_lambda = 0.9"), text[: text.index("[options]")][:-40]):
        (run / "settings.toml").write_text(damaged)
        assert "settings.toml" in refusal(cli, run)


def test_a_damaged_policy_and_progress_file_are_rebuilt(run):
    before = contents(run)
    (run / "policy.onnx").write_bytes(b"\0" * 9)
    (run / "progress.json").write_text('{"format": 1, "cur')
    with pytest.warns(UserWarning, match="has reached its limit"):
        train(out=run, resume=True, progress=False)
    assert all(contents(run)[name] == before[name] for name in ("policy.onnx", "progress.json"))


def test_a_network_that_diverges_replaces_nothing(run):
    def wreck(update):
        update.network.logits.bias.data.fill_(torch.nan)

    before = contents(run)
    with pytest.raises(ValueError, match="diverged after 512 decisions"):
        train(out=run, resume=True, steps=512, callback=wreck, progress=False)
    assert all(contents(run)[name] == before[name] for name in ("policy.onnx", "checkpoint.pt"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train --out notes.txt", "notes.txt is a file, not a folder"),
        ("exploit greedy --out run --json notes.txt", "is not a JSON file by its suffix"),
        ("exploit greedy --out run --json run/progress.json", "the run writes there too"),
        ("exploit greedy --out run --json run", "the run writes there too"),
        ("exploit greedy --out run --games 0", "--games must be"),
        ("exploit greedy --out run --minutes nan", "not a number"),
        ("benchmark --out notes.txt/results", "notes.txt is a file, not a folder"),
    ],
)
def test_what_would_fail_at_the_end_is_refused_at_the_start(cli, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    code, _, errors = cli(*words.split())
    assert code and cause in errors and os.listdir() == ["notes.txt"] and contents(tmp_path)["notes.txt"] == b"mine"
