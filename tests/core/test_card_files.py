"""Card sets in spreadsheets, and the game that a set is for."""

import csv
import io
import json
import os
import zipfile

import openpyxl
import pytest

from fridgefeast_env import fridge_feast_v0, local_foods_v0
from fridgefeast_env.cli import main
from fridgefeast_env.core import card_files, registry
from tests.helpers import SAMPLES

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SHEET = """\
Type,Card Name,Qty,Condiment,Points,Ingredients,Tags,Count,At Least
Ingredient,tortilla,8,,,,,,
ingredient,Jalapeño,6.0,FALSE,,,,,
ingredient,7 spice,2,x,,,,,
ingredient,mango,0,,,,,,
,,,FALSE,,,,,
recipe,Fire Taco,1,FALSE,6,"tortilla, 2 jalapeño","taco, 30 minutes",,
recipe,Wrap,,,3,tortilla x2; 7 spice,-,,
recipe,Mango Bowl,0,,4,mango,,,
recipe,Poppers,,,3,"2x jalapeño,",,,
recipe,Rub,,,1,2 7 spice,,,
goal,Taco Night,,,5,,taco,Recipes,1
goal,Secretive,,,4,,,private,2
"""
CARDS = {
    "ingredients": [
        {"name": "tortilla", "copies": 8},
        {"name": "Jalapeño", "copies": 6},
        {"name": "7 spice", "copies": 2, "condiment": True},
    ],
    "recipes": [
        {"name": "Fire Taco", "points": 6, "needs": ["tortilla", *2 * ["Jalapeño"]], "tags": ["taco", "30 minutes"]},
        {"name": "Wrap", "points": 3, "needs": ["tortilla", "tortilla", "7 spice"]},
        {"name": "Poppers", "points": 3, "needs": ["Jalapeño", "Jalapeño"]},
        {"name": "Rub", "points": 1, "needs": ["7 spice", "7 spice"]},
    ],
    "goals": [
        {"name": "Taco Night", "points": 5, "count": "recipes", "tag": "taco", "at_least": 1},
        {"name": "Secretive", "points": 4, "count": "private", "at_least": 2},
    ],
}
ROWS = list(csv.reader(io.StringIO(SHEET)))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def read(source, game="fridge_feast"):
    return registry.ruleset(game, cards=source).cards.model_dump(exclude_defaults=True)


def saved(data, name="mine.csv"):
    with open(name, "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    return name


def joined(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("mine.xlsx")
    return "mine.xlsx"


@pytest.mark.parametrize(
    "data",
    [
        SHEET,
        SHEET.encode("utf-8-sig"),
        "sep=;\r\n" + joined(ROWS, ";"),
        joined(ROWS, "\t").encode("utf-16"),
        f"My cards, third draft\n\n{SHEET}# the end\n\n",
        joined([["", *reversed(row)] for row in ROWS], ","),
        SHEET.replace("Qty", "Count"),
    ],
    ids=["plain", "marked", "semicolons", "tabs", "title", "reordered", "two counts"],
)
def test_a_designers_table_gives_the_right_cards(data):
    assert read(saved(data)) == CARDS


def test_a_workbook_has_one_table_or_a_sheet_for_each_list():
    assert read(workbook(Cards=ROWS)) == CARDS
    kinds = {kind: [row[1:] for row in ROWS if row[0].lower() in ("type", kind)] for kind in ("recipe", "goal")}
    ingredients = [["Name", "Type", "Count", "Condiment"], ["tortilla", "bread", 8], ["Jalapeño", "fruit", 6.0, False]]
    ingredients += [["7 spice", None, 2, True], ["Total", None, 16]]
    with pytest.warns(UserWarning, match="not used: column 'Type' of ingredients, the totals in .* row 5, sheet 'Art'"):
        assert read(workbook(Ingredients=ingredients, Art=[["Name"], ["tortilla"]], **kinds)) == CARDS


def test_what_is_not_used_is_named_once():
    rows = [[*ROWS[0], "Art", "Flavour text"], *([*row, "a.png", "Yum"] for row in ROWS[1:])]
    rows[7][2] = "3"
    with pytest.warns(UserWarning) as caught:
        assert read(saved(joined(rows, ","))) == CARDS
    unused = "column 'Art', column 'Flavour text', column 'Qty' of recipes"
    assert [str(each.message) for each in caught] == [f"mine.csv: not used: {unused}"]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("tortilla,8", "tortilla,lots", "row 2, column C (Qty): should be a valid integer"),
        ("tortilla,8", "tortilla,", "row 2, column C (Qty): a value for 'copies' is missing"),
        ("tortilla,8,,,,,,", "tortilla,8,,,,,7,", "row 2, column H (Count): copies is given twice"),
        ("recipe,Wrap", "recipie,Wrap", "row 8, column A (Type): unknown type 'recipie'; did you mean 'recipe'?"),
        ("tortilla x2", "tortila", "row 8, column F (Ingredients): recipe 'Wrap': unknown ingredient 'tortila'"),
        ("tortilla x2", "mango", "row 8, column F (Ingredients): recipe 'Wrap': unknown ingredient 'mango'"),
        ("tortilla x2", "99 tortilla", "row 8, column F (Ingredients): the list should have at most 8"),
        ("Rub", "wrap", "row 11, column B (Card Name): the recipe 'wrap' is listed twice; see row 8"),
        (",taco,Recipes", ",tako,Recipes", "row 12, column G (Tags): goal 'Taco Night': unknown tag 'tako'"),
        ("private,2", "private,", "row 13: give one of at_least and at_most"),
        ("Rub", '"Rub', "line 13 is not valid CSV"),
        ("Type,", "", "no cards found: give a table with the columns type and name"),
    ],
)
def test_an_error_gives_the_row_and_the_column(old, new, error):
    with pytest.raises(ValueError) as caught:
        read(saved(SHEET.replace(old, new)))
    assert str(caught.value).startswith(f"mine.csv: {error}")


def test_a_workbooks_error_names_its_sheet_and_a_damaged_or_huge_one_is_refused():
    with pytest.raises(ValueError, match=r"mine.xlsx: sheet 'Cards', row 2, column C \(Qty\): should be less"):
        read(workbook(Cards=[ROWS[0], ["ingredient", "egg", 999]]))
    with pytest.raises(ValueError, match=r"mine\.xlsx: cannot be read as an XLSX workbook"):
        read(saved(SHEET, "mine.xlsx"))
    with zipfile.ZipFile("mine.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(9 << 20))
    with pytest.raises(ValueError, match="limit of 8 MB"):
        read("mine.xlsx")


@pytest.mark.parametrize("suffix", card_files.SUFFIXES)
@pytest.mark.parametrize(
    "words", ["--game fridge_feast", "--game local_foods", "party", "food-truck", "harbour-town", "random:3"]
)
def test_every_shipped_set_survives_the_round_trip(cli, words, suffix):
    assert cli("cards", *words.split(), "--out", f"mine{suffix}")[0] == 0
    game = "local_foods" if "local" in words or "harbour" in words else "fridge_feast"
    assert card_files.game_of(f"mine{suffix}") == game
    assert read(f"mine{suffix}", game) == read(None if "--game" in words else words, game)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_odd_names_survive_and_none_is_a_formula(cli, suffix):
    text = json.dumps(CARDS | {"name": "'=quoted"})
    for old, new in {"tortilla": "=1+1", "7 spice": '@salt, \\"coarse\\"', "Wrap": "-", "Rub": "007"}.items():
        text = text.replace(old, new)
    assert cli("cards", saved(text, "odd.json"), "--out", f"odd{suffix}")[0] == 0
    assert read(f"odd{suffix}") == json.loads(text)
    if suffix == ".csv":
        with open("odd.csv", encoding="utf-8-sig") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "@", "-", "+"))]
    else:
        cells = [cell for sheet in openpyxl.load_workbook("odd.xlsx") for row in sheet for cell in row]
        assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_samples_still_open(name, suffix):
    assert read(SAMPLES / f"cards-1-{name}{suffix}", name) == read(SAMPLES / f"cards-1-{name}.toml", name)


def test_a_format_that_we_cannot_write_is_refused(cli):
    code, _, errors = cli("cards", "--out", "mine.ods")
    assert code == 1 and "cards are written as .toml, .json" in errors and not os.listdir()


@pytest.mark.parametrize("cards", ["harbour-town", SAMPLES / "cards-1-local_foods.toml"], ids=["stated", "unstated"])
def test_the_commands_follow_a_sets_game(cli, cards, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("q"))
    assert "a valid Local Foods set" in cli("cards", cards)[1]
    assert "Day 1 of 7" in cli("play", "random", "--cards", cards)[1]
    assert "this set is for the game local_foods, not fridge_feast" in cli("cards", cards, "--game", "fridge_feast")[2]
    with pytest.raises(ValueError, match="this set is for the game local_foods"):
        fridge_feast_v0.new_game(cards=cards)
    assert "game" not in local_foods_v0.new_game(cards=cards).to_dict()["cards"]


def test_output_that_is_redirected_under_cp1252_takes_any_name(monkeypatch):
    with monkeypatch.context() as patch, open("out.txt", "w", encoding="cp1252") as file:
        patch.setattr("sys.stdout", file)
        assert main(["cards", saved(f"{SHEET}set,Żurek świąteczny")]) == 0
    with open("out.txt", encoding="utf-8") as file:
        assert file.read().startswith("Żurek świąteczny: a valid")
