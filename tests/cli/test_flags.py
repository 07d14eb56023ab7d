"""What people type on the command line gets the meaning that they intended, a warning or an error."""

import argparse
import json

import pytest

from fridgefeast_env.cli.flags import amount, count
from fridgefeast_env.cli.parser import build_parser


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("400_000", 400_000),
        ("4e5", 400_000),
        (" 400K ", 400_000),
        ("1.1k", 1100),
        ("2M", 2_000_000),
        ("3.0", 3),
        ("1e23", 10**23),
        ("9_007_199_254_740_993", 2**53 + 1),
        (f"+{2**128 - 1}", 2**128 - 1),
    ],
)
def test_a_count_keeps_every_digit(text, number):
    assert count(text) == number


@pytest.mark.parametrize("text", ["1,000", "1 000", "1.000.000", "nan", "inf", "1e400", "1e999999999", "", "5min"])
@pytest.mark.parametrize("read", [count, amount])
def test_what_is_no_number_is_refused(read, text):
    with pytest.raises(argparse.ArgumentTypeError, match="is not a"):
        read(text)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("balance --games 1.000", "'1.000' can be read in two ways"),
        ("balance --games 1,000", "leave out commas"),
        ("balance --games 1.5", "not a whole number"),
        ("balance --games 1.00000000000000001", "not a whole number"),
        ("balance --players 2k", "not 2000"),
        ("balance --seed -1", "seed must be a whole number of 0 or more"),
        ("speed --seconds 2m", "a number with no unit"),
    ],
)
def test_a_doubtful_number_is_an_error(cli, words, cause):
    code, _, errors = cli(*words.split())
    assert code != 0
    assert cause in errors


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        ("balance --games 2m", "2m is read as 2,000,000"),
        ("speed --seconds 1.500", "1.500 is read as 1.5"),
        ("benchmark --out results --seed 3", "--seed is read as --seeds"),
        ("balance --games 5 --games=6", "--games is given more than once"),
        ("balance --players 3 --players 4", "--players is given more than once"),
        ("train --opponents easy --opponents strong", "--opponents is given more than once"),
    ],
)
def test_a_likely_slip_draws_a_warning(words, warning):
    with pytest.warns(UserWarning, match=warning):
        build_parser().parse_args(words.split())


@pytest.mark.filterwarnings("error")
def test_flags_that_may_repeat_draw_none():
    words = ["balance", "--game", "local_foods", "--games", "5", "--option", "a=1", "--option", "b=2"]
    assert build_parser().parse_args(words).option == ["a=1", "b=2"]


@pytest.mark.parametrize(
    ("words", "warning", "key", "value"),
    [
        ("--option max_rounds=9 --option MAX-ROUNDS=3", "max_rounds is given more than once", "max_rounds", 3),
        ("--option max_rounds=2.000", "2.000 is read as 2", "max_rounds", 2),
        ("--players 3 --option num_players=4", "--option num_players has no effect", "num_players", 3),
    ],
)
def test_an_option_that_is_overridden_draws_a_warning(cli, words, warning, key, value):
    _, text, errors = cli("balance", "--games", 2, "--json", *words.split())
    assert warning in errors
    assert json.loads(text)["options"][key] == value
