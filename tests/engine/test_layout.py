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


WIDE_PARTS = [
    kit.Part("flags", (3,), ""),
    kit.Part("signed", (2,), "", scale=1 / 8, low=-128, high=127),
    kit.Part("above", (2,), "", low=1000, high=1255),
    kit.Part("two_bytes", (2,), "", scale=1 / 64, low=-1, high=255),
    kit.Part("three_bytes", (2,), "", scale=4, low=-100_000, high=100_000),
    kit.Part("four_bytes", (1,), "", low=-(2**24), high=2**24),
]


def test_every_whole_number_in_range_survives_the_compact_form():
    layout, generator = Layout(WIDE_PARTS), np.random.default_rng(0)
    drawn = [generator.integers(part.low, part.high + 1, (500, 2, part.size)) * part.scale for part in WIDE_PARTS]
    values = np.concatenate(drawn, axis=2, dtype=np.float32)
    values[0] = layout.low, layout.high
    packed = layout.compress(values)
    assert (packed.dtype, packed.shape) == (np.uint8, (500, 2, 12 + 2 + 4 + 3))
    assert np.array_equal(layout.expand(packed), values)
    assert np.array_equal(layout.expand(packed[::3, 1]), values[::3, 1])
    assert layout.expand(packed[:0]).shape == (0, 2, 12)


def test_only_a_large_row_takes_further_bytes():
    layout = Layout([kit.Part("grid", (3, 2), "", high=1000, large_row=1)])
    values = [255, 0, 1000, 256, 7, 255]
    assert layout.compact_size == 8 and layout.expand(layout.compress(values)).tolist() == values


@pytest.mark.parametrize("value", [0.3, -0.25, 64, np.nan, np.inf])
def test_a_value_that_would_be_lost_is_not_compressed(value):
    with pytest.raises(ValueError, match="the part 'grid'"):
        Layout(PARTS).compress([0, 0, value, 0, 0, 0, 0, 0, 0])


@pytest.mark.parametrize("wrong", [np.zeros(9, np.float32), np.zeros(9, np.int8), np.zeros(8, np.uint8), [0] * 9])
def test_expand_refuses_what_is_not_compact(wrong):
    with pytest.raises(ValueError, match=r"must be uint8 with the shape \(\.\.\., 9\)"):
        Layout(PARTS).expand(wrong)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([*PARTS, PARTS[0]], "a name of its own"),
        ([kit.Part("two words", (1,), "")], "identifier"),
        ([kit.Part("card", 3, "")], "must be a tuple"),
        ([kit.Part("card", (3,), "", scale=0.1)], "power of two"),
        ([kit.Part("card", (3,), "", low=2)], "above high"),
        ([kit.Part("card", (3, 2), "", large_row=3)], "no row 3"),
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
