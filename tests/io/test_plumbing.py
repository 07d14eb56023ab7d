"""The one lock, stop signal, checksum and KEY=VALUE parser, and values that are not Python's own."""

import errno
import fcntl
import os
import signal
import threading
from collections import UserDict, UserList
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from fridgefeast_env import fridge_feast_v0
from fridgefeast_env.io import locks, stop_signals
from fridgefeast_env.io.checks import plain, real_number, true_or_false
from fridgefeast_env.io.checksums import checksum, digest
from fridgefeast_env.io.files import decode
from fridgefeast_env.io.key_values import key_values
from fridgefeast_env.io.locks import locked
from fridgefeast_env.io.stop_signals import StopSignals

SAME_LAYOUT = fridge_feast_v0.random_cards(1, same_layout=True)


def test_a_lock_keeps_a_second_holder_out_and_leaves_nothing(tmp_path):
    path = tmp_path / "new" / "folder" / ".lock"
    with locked(path, "first"), pytest.raises(ValueError, match="in use"), locked(path, "in use"):
        pass
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK])
def test_with_no_flock_a_job_that_died_on_another_machine_keeps_nobody_out(tmp_path, monkeypatch, code):
    def no_flock(*arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", no_flock)
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.3)
    lease = tmp_path / ".lock.lease"
    with locked(tmp_path / ".lock", "in use"):
        left = lease.read_text()
    assert os.uname().nodename in left
    lease.write_text(left.replace(os.uname().nodename, "another-machine"))
    with locked(tmp_path / ".lock", "in use"):
        assert "another-machine" not in lease.read_text()
    assert not os.listdir(tmp_path)


def test_a_deferred_signal_is_noted_its_echo_is_dropped_and_the_outer_handler_has_its_turn(monkeypatch):
    before = signal.getsignal(signal.SIGTERM)
    with StopSignals().handled() as outer, StopSignals().handled() as inner:
        inner.is_deferred = True
        monkeypatch.setattr(stop_signals, "ECHO_SECONDS", 1000)
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
        assert (inner.received, outer.received) == (signal.SIGTERM, None)
    assert outer.exit_code == 143 and signal.getsignal(signal.SIGTERM) == before


def test_a_second_signal_is_not_deferred(monkeypatch):
    monkeypatch.setattr(stop_signals, "ECHO_SECONDS", 0)
    heard = []
    with StopSignals().handled() as signals:
        signals.is_deferred = True
        stop_signals.listen_in(lambda: heard.append(signals.received))
        signal.raise_signal(signal.SIGTERM)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
    assert heard == [None, signal.SIGTERM]


def test_a_signal_that_lands_in_a_finaliser_is_not_lost():
    class Unlucky:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(KeyboardInterrupt), StopSignals().handled() as signals:
        Unlucky()
        for _ in range(6000):
            threading.Event().wait(0.01)
    assert signals.exit_code == 143


def test_checksums_have_their_published_values():
    assert checksum("123456789") == checksum(b"123456789") == 0xCBF43926
    assert digest("abc", 16) == "ba7816bf8f01cfea" and len(digest(b"abc")) == 64


def test_key_values():
    assert key_values(["Max-Rounds=5", "bots=['a']", "name= a b "]) == {"max_rounds": 5, "bots": ["a"], "name": "a b"}
    with pytest.warns(UserWarning, match="K is given more than once"):
        assert key_values(["K=1", "K=true"], fold_keys=False) == {"K": True}
    with pytest.raises(ValueError, match="must have the form KEY=VALUE"):
        key_values(["lr"])


def test_any_number_sequence_mapping_or_path_becomes_pythons_own():
    given = UserDict(lr=np.float32(0.5), bots=UserList([Path("a.onnx"), np.str_("b")]), sizes=np.arange(2), net=dict)
    assert repr(plain(given)) == repr({"lr": 0.5, "bots": ["a.onnx", "b"], "sizes": [0, 1], "net": dict})
    assert real_number(Fraction(1, 2), "skill", 0, 1) == 0.5 and true_or_false(np.True_, "flag") is True
    for wrong in (True, "0.5", float("nan"), 10**400, 2):
        with pytest.raises(ValueError, match="skill must be a number from 0 to 1"):
            real_number(wrong, "skill", 0, 1)
    rules = fridge_feast_v0.new_game(num_players=np.int64(3), goal_cards=np.False_, first_player=np.int8(1)).rules
    assert rules.stored() == fridge_feast_v0.new_game(num_players=3, goal_cards=False, first_player=1).rules.stored()


@pytest.mark.parametrize("sets", [UserList([None, UserDict(SAME_LAYOUT)]), np.array([None, SAME_LAYOUT])])
def test_card_sets_may_be_any_sequence(sets):
    env = fridge_feast_v0.env(cards=sets, max_rounds=np.float64(5))
    names = {env.reset(seed=seed) or env.unwrapped.game.rules.cards.name for seed in range(8)}
    assert names == {"standard", "random 1"}


def test_parts_that_are_shared_or_circular_do_not_hang():
    wide = []
    for _ in range(15):
        wide = [wide] * 100
    assert len(plain(wide)) == 100
    wide.append(wide)
    with pytest.raises(ValueError, match="nested"):
        plain(wide)


@pytest.mark.parametrize("text", ["Ã©", "żurek,2", "寿司", "a"])
def test_sound_unicode_is_never_read_as_anything_else(text):
    assert {decode(text.encode(form)) for form in ("utf-8", "utf-8-sig", "utf-16", "utf-32")} == {text}
