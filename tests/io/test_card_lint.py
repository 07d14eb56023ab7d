"""Likely mistakes in card sets, files of other formats and encodings, and letters that the font lacks."""

import csv
import io
import tomllib
import unicodedata
import warnings
import zipfile

import pytest
from PIL import ImageFont

from fridgefeast_env import fridge_feast_v0, local_foods_v0
from fridgefeast_env.core import canvas
from fridgefeast_env.io.files import read_document
from fridgefeast_env.reports import figures
from tests.helpers import ROOT, playthrough

TRUCK = (ROOT / "configs/cards/food-truck.toml").read_text(encoding="utf-8")
HARBOUR = (ROOT / "configs/cards/harbour-town.toml").read_text(encoding="utf-8")
EXAMPLES = {"fridge_feast": "food-truck", "local_foods": "harbour-town"}

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def truck_with(tags):
    return TRUCK.replace('tags = ["taco", "spicy"]', f"tags = {tags}")


def flaws(module, text):
    return module.new_game(cards=tomllib.loads(text)).rules.cards.flaws()


@pytest.mark.parametrize("tag", ["tacos", "Taco's", "tako", "tacco", "#taco", "táco", "ta co", "taco\\u200b"])
def test_a_tag_that_is_nearly_a_goals(tag):
    with pytest.warns(
        UserWarning, match="'Fire Taco' has the tag .*'Taco Tuesday' does not count; did you mean 'taco'"
    ):
        assert len(flaws(fridge_feast_v0, truck_with(f'["{tag}", "spicy"]'))) == 1


@pytest.mark.parametrize("tag", ["taco, spicy", "taco;spicy", "taco spicy", "taco/spicy", "taco and spicy"])
def test_two_tags_in_one(tag):
    with pytest.warns(UserWarning, match=r"quotes of its own, as in \['taco', 'spicy'\]"):
        first, second = flaws(fridge_feast_v0, truck_with(f'["{tag}"]'))
    assert "'Taco Tuesday' does not count" in first
    assert "'Heat Seeker' does not count" in second


@pytest.mark.parametrize("tags", ['["TACO ", "Spicy"]', '["not spicy", "vegan"]', '["taco", "tacos"]', "[]"])
def test_other_tags_are_no_slip(tags):
    assert flaws(fridge_feast_v0, truck_with(tags)) == []


def test_a_set_with_a_finding_keeps_its_digest_and_the_commands_show_the_finding(cli, tmp_path):
    warnings.simplefilter("default")
    (tmp_path / "mine.toml").write_text(truck_with('["tacos", "spicy"]'), encoding="utf-8")
    code, text, _ = cli("cards", tmp_path / "mine.toml")
    assert code == 0
    assert "hash 6b22b1bd07ba2eb5\nwarning: recipe 'Fire Taco' has the tag 'tacos'" in text
    assert "warning: recipe 'Fire Taco'" in cli("balance", "--games", 2, "--cards", tmp_path / "mine.toml")[2]


@pytest.mark.parametrize(
    ("module", "text", "finding"),
    [
        (fridge_feast_v0, TRUCK.replace('"lime"', '"jalapeno"'), "'jalapeño' and 'jalapeno' look alike"),
        (fridge_feast_v0, TRUCK.replace("Poppers", "Quesadillas"), "are two recipes"),
        (local_foods_v0, HARBOUR.replace('"kale"', '"potatoes"'), "'potato' and 'potatoes' look alike"),
        (local_foods_v0, HARBOUR.replace("Terrace", "Boat House"), "are two houses"),
    ],
    ids=range(4),
)
def test_two_cards_whose_names_look_alike(module, text, finding):
    with pytest.warns(UserWarning, match=finding):
        assert finding in flaws(module, text)[0]


def test_cards_that_make_no_difference():
    assert flaws(fridge_feast_v0, TRUCK.replace("at_most = 1", "at_most = 100")) == [
        "goal 'Spotless' is always met: it asks to use at most 100 spoiled cards"
    ]
    unsold = HARBOUR.replace("foods = [", 'foods = [{ name = "pizza", instant = true },')
    assert flaws(local_foods_v0, unsold) == ["food 'pizza' never comes into play: no store sells it"]


def test_the_shipped_sets_have_no_flaw(name, module):
    for cards in (module.new_game().rules.standard_file, EXAMPLES[name]):
        assert module.new_game(cards=cards).rules.cards.flaws() == []


def table(delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["name", "copies"], ["tortilla", 6]])
    return file.getvalue()


def workbook():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return file.getvalue()


@pytest.mark.parametrize(
    ("file", "data"),
    [
        ("cards.txt", table("\t").encode("utf-16")),
        ("cards.toml", table(",").encode()),
        ("cards.json", table(",").encode()),
        ("cards.ods", workbook()),
        ("cards.xls", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(500)),
        ("cards.yaml", b"ingredients:\n  - name: tortilla\n"),
    ],
    ids=range(6),
)
def test_another_format_is_told_which_are_read(tmp_path, module, file, data):
    (tmp_path / file).write_bytes(data)
    with pytest.raises(
        ValueError, match=f"{file}: cannot be read as cards: it is a .*; only TOML, JSON, .csv and .xlsx files are read"
    ):
        module.new_game(cards=tmp_path / file)


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("a.toml", TRUCK.replace("name = ", "name =\xa0", 1), r"in its TOML: .*line 3, .* near 'name =\\xa0"),
        ("a.json", '// mine\n{"name": "a"}', "in its JSON: .* near '// mine'"),
        ("a.json", "\n", "it is empty"),
    ],
    ids=range(3),
)
def test_a_mistake_of_syntax_is_quoted(tmp_path, file, text, cause):
    (tmp_path / file).write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        read_document(tmp_path / file, "cards")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", [TRUCK, HARBOUR, HARBOUR.replace("cream", "crème fraîche"), "a=1"], ids=range(4))
def test_every_encoding_reads_the_same_and_only_windows_1252_draws_a_warning(tmp_path, text, encoding):
    for end in ("\n", "\r\n", "\r"):
        for last in ("", " "):  # An even number of bytes could also be UTF-16.
            (tmp_path / "file").write_bytes((text.replace("\n", end) + last).encode(encoding))
            with warnings.catch_warnings(record=True, action="always") as caught:
                assert read_document(tmp_path / "file", "cards")[0] == tomllib.loads(text)
            assert len(caught) == (encoding == "cp1252" and not text.isascii())


@pytest.mark.parametrize("word", ["김치", "TACO™", "ñÑñÑñÑ", "a\u200b", "👩‍🍳", unicodedata.normalize("NFD", "phở")])
def test_sound_utf_8_is_never_read_as_anything_else(tmp_path, word):
    for text in (TRUCK.replace("tortilla", word), f'name = "{word}"', f'name = "{word}"\n'):
        (tmp_path / "file").write_text(text, encoding="utf-8")
        assert read_document(tmp_path / "file", "cards")[0] == tomllib.loads(text)


def test_a_stray_byte_draws_a_warning_that_shows_what_it_did(tmp_path):
    (tmp_path / "mine.toml").write_bytes(TRUCK.encode() + b"# \x96")
    with pytest.warns(UserWarning, match="mine.toml is not Unicode, so it is read as Windows-1252; .*'jalapeÃ±o'"):
        fridge_feast_v0.new_game(cards=tmp_path / "mine.toml")


class TestPictures:
    def drawn(self, text):
        page = canvas.Canvas(40, 20)
        page.text((0, 0, 40, 20), text)
        return page.image.tobytes()

    def test_the_font_has_accents_greek_and_cyrillic(self):
        with pytest.warns(UserWarning, match="drawn as boxes: 寿"):
            box = self.drawn("寿")
        assert len({box, *map(self.drawn, "ñéøßłơλщ")}) == 9

    def test_one_warning_names_all_the_letters_of_a_set_that_it_lacks(self):
        cards = tomllib.loads(TRUCK.replace("Nachos", "寿司").replace('"rice"', '"米"'))
        env = fridge_feast_v0.env(cards=cards, render_mode="rgb_array")
        env.reset(seed=0)
        with pytest.warns(UserWarning, match="lacks these letters, so they are drawn as boxes: 司 寿 米") as caught:
            assert env.render().shape == (512, 800, 3)
        assert len(caught) == 1

    def test_a_plot_warns_once_too(self, tmp_path):
        figure = figures.new_figure(2, 1)
        figures.bars(figure.subplots(), "jalapeño", {"寿司": (1, 0, 2)})
        with pytest.warns(UserWarning, match="drawn as boxes: 司 寿") as caught:
            figures.save(figure, tmp_path / "plot.png")
        assert len(caught) == 1

    def test_nothing_of_the_shipped_sets_is_left_out(self, name, monkeypatch):
        def check(self, box, text, size=13, colour=None):
            assert " ".join(canvas.fitted(text, *box[2:], size)[0]).split() == text.split()

        monkeypatch.setattr(canvas.Canvas, "text", check)
        for cards in (None, EXAMPLES[name]):
            for number, game in enumerate(playthrough(name, 0, cards=cards, num_players=4)):
                if number % 10 == 0:
                    game.rules.draw_picture(game.view(game.player))

    @pytest.mark.parametrize("text", ["Worcestershire sauce", "illicit little fillets", "WWW MMM", "1111 $1, x1 (1)"])
    def test_what_fills_a_line_in_pillows_own_font_still_fits(self, text):
        width = round(ImageFont.load_default(15).getlength(text))
        assert canvas.fitted(text, width, 20, 14)[0] == (text,)

    def test_what_cannot_fit_ends_in_dots(self):
        [line], _ = canvas.fitted("a very long name " * 4, 80, 20, 14)
        assert line.startswith("a very long")
        assert line.endswith("…")
