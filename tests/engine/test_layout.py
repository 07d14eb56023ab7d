from typing import Annotated

import numpy as np
import pytest

from fridgefeast_env import gamekit as kit
from fridgefeast_env.engine.layout import Layout

PARTS = [kit.Part("one", (1,), ""), kit.Part("grid", (2, 3), "", scale=1 / 4, high=8), kit.Part("pair", (2,), "")]


def test_split_gives_each_part_in_its_shape():
    parts = Layout(PARTS).split({"observation": list(range(9))})
    assert {name: part.tolist() for name, part in parts.items()} == {
        "one": [0],
        "grid": [[1, 2, 3], [4, 5, 6]],
        "pair": [7, 8],
    }
    assert parts["grid"].dtype == np.float32


@pytest.mark.parametrize("batch", [(), (0,), (5,), (2, 4)])
def test_split_keeps_any_batch_axes_and_copies_nothing(batch):
    values = np.random.default_rng(0).random((*batch, 9), np.float32)
    grid = Layout(PARTS).split(values)["grid"]
    assert grid.shape == (*batch, 2, 3)
    assert np.array_equal(grid[..., 1, 0], values[..., 4])
    assert np.shares_memory(grid, values) or not values.size


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (np.zeros(8), r"shape \(\.\.\., 9\), not \(8,\)"),
        (np.zeros((9, 2)), r"not \(9, 2\)"),
        (3, r"not \(\)"),
        (None, "array of numbers"),
        (["a"] * 9, "array of numbers"),
        ([[0] * 9, [0]], "rows of one length"),
        ({"action_mask": [1]}, "the key 'observation'"),
    ],
)
def test_split_refuses_other_input(wrong, cause):
    with pytest.raises(ValueError, match=cause):
        Layout(PARTS).split(wrong)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([*PARTS, PARTS[0]], "a name of its own"),
        ([kit.Part("two words", (1,), "")], "identifier"),
        ([kit.Part("card", 3, "")], "must be a tuple"),
        ([kit.Part("card", (3,), "", scale=0.1)], "power of two"),
        ([kit.Part("card", (3,), "", low=2)], "above high"),
        ([kit.Part("card", (3,), "", actions=range(3)), *PARTS], "come last"),
    ],
)
def test_faulty_parts_are_refused(parts, cause):
    with pytest.raises(ValueError, match=cause):
        Layout(parts)


def test_a_record_has_its_bases_fields_and_then_its_own():
    class Mine(kit.State):
        turn: kit.Int8
        pot: "kit.Int32"
        hands: Annotated[kit.Grid, np.int16, 2, 3]

    shared = [("generator", "u8"), ("score", "i4", 4), ("out", "i1", 4)]
    shared += [(name, "i1") for name in ("forfeiter", "player", "first_player", "ending")]
    expected = np.dtype([*shared, ("turn", "i1"), ("pot", "i4"), ("hands", "i2", (2, 3))], align=True)
    assert kit.record_dtype(Mine) == expected


@pytest.mark.parametrize(
    "hint", [int, list[int], kit.Row, Annotated[kit.Row, np.int8], Annotated[kit.Grid, np.int8, 3]]
)
def test_a_field_without_a_size_is_refused_by_name(hint):
    with pytest.raises(ValueError, match=r"Mine\.pot needs a type such as"):
        kit.record_dtype(type("Mine", (kit.State,), {"__annotations__": {"pot": hint}}))


def test_tables_have_a_place_for_each_part():
    assert kit.record_dtype(kit.Tables, PARTS)["at"].names == ("one", "grid", "pair")
    with pytest.raises(ValueError, match="need the observation's parts"):
        kit.record_dtype(kit.Tables)
    with pytest.raises(ValueError, match="'pair' is not among"):
        Layout(PARTS).fill(np.zeros(1, kit.record_dtype(kit.Tables, PARTS[:2]))[0]["at"])
