import os
import shutil

import pytest
from PIL import Image

from fridgefeast_env.io import outputs
from fridgefeast_env.io.files import remove_partials, write_atomically
from fridgefeast_env.io.outputs import Output, check_folder, check_outputs
from fridgefeast_env.reports import figures
from tests.helpers import SAMPLES


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_file_replaces_only_its_own_kind_whatever_its_name(tmp_path):
    files = {
        "policy": (SAMPLES / "run-1-fridge_feast" / "policy.onnx", outputs.POLICY),
        "replay": (SAMPLES / "replay-1-local_foods.json", outputs.REPLAY),
        "cards": (SAMPLES / "cards-1-fridge_feast.toml", None),
        "position": (SAMPLES / "position-1-fridge_feast.json", None),
        "checkpoint": (SAMPLES / "run-1-fridge_feast" / "checkpoint.pt", None),
        "photo": ("photo.png", None),
        "gif": ("moves.gif", outputs.GIF),
    }
    Image.new("RGB", (2, 2)).save("photo.png")
    Image.new("RGB", (2, 2)).save("moves.gif")
    for form in figures.FORMATS:
        figures.save(figures.new_figure(1, 1), f"plot.{form}")
        files[form] = f"plot.{form}", outputs.PLOT
    for source, own in files.values():
        shutil.copyfile(source, "out")
        for kind in (outputs.POLICY, outputs.REPLAY, outputs.GIF, outputs.PLOT, outputs.NEW):
            if kind is own:
                check_outputs(Output("--out", "out", kind))
                continue
            with pytest.raises(ValueError, match=r"--out out: this file exists already.* left as it is"):
                check_outputs(Output("--out", "out", kind))


def test_new_and_empty_files_pass_and_the_check_leaves_nothing(tmp_path):
    (tmp_path / "empty").touch()
    check_outputs(
        Output("--save", "empty", outputs.NEW),
        Output("--gif", "new/folders/a.gif", outputs.GIF),
        Output("--plot", None, outputs.PLOT),
        outputs.json_output("-", outputs.REPLAY),
        inputs=[None, "greedy"],
    )
    check_folder("--out", "more/folders")
    assert os.listdir() == ["empty"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("game.json", "the command reads this file"),
        ("link.json", "the command reads this file"),
        ("folder/../first", "--first writes there too"),
        ("first/second", "--first writes there too"),
        ("folder", "not a folder"),
        ("missing/", "not a folder"),
        ("", "not a folder"),
        ("game.json/inside", "is a file, not a folder"),
        (os.devnull, "a device or a pipe"),
        ("x" * 300, "cannot be written"),
    ],
)
def test_a_path_that_would_lose_a_file_or_the_work_is_refused(path, cause):
    shutil.copyfile(SAMPLES / "replay-1-local_foods.json", "game.json")
    os.symlink("game.json", "link.json")
    os.mkdir("folder")
    with pytest.raises(ValueError, match=f"^--out .*{cause}"):
        check_outputs(
            Output("--first", "first", outputs.REPLAY), Output("--out", path, outputs.REPLAY), inputs=["game.json"]
        )


def test_a_folder_for_outputs_may_not_be_a_file(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match=r"--replays file: .* is a file, not a folder"):
        check_folder("--replays", "file")


def test_writing_goes_through_a_link_and_takes_the_longest_name(tmp_path):
    name = "x" * 255
    os.symlink(name, "link")
    write_atomically("link", "new")
    assert os.path.islink("link")
    assert (tmp_path / name).read_text() == "new"


def test_what_a_killed_write_left_is_cleared_and_nothing_else(tmp_path):
    for folder, file in ((".out.empty", None), (".out.partial", "out"), (".out.mine", "notes")):
        os.mkdir(folder)
        if file:
            (tmp_path / folder / file).touch()
    (tmp_path / ".out.lock").touch()
    remove_partials(tmp_path / "out")
    assert sorted(os.listdir()) == [".out.lock", ".out.mine"]
