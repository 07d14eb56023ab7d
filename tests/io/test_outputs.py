import os
import shutil

import pytest

from fridgefeast_env.io import outputs
from fridgefeast_env.io.files import remove_partials, write_atomically
from fridgefeast_env.io.outputs import Output, check_folder, check_outputs
from fridgefeast_env.reports import figures
from tests.helpers import SAMPLES


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_file_replaces_only_one_with_its_own_suffix(tmp_path):
    kinds = outputs.POLICY, outputs.REPLAY, outputs.GIF, outputs.PLOT, outputs.NEW
    names = {"a.onnx": outputs.POLICY, "a.JSON": outputs.REPLAY, "a.gif": outputs.GIF}
    names |= {f"a.{form}": outputs.PLOT for form in figures.FORMATS} | dict.fromkeys(["a.toml", "a.pt", "a.csv"])
    for name, own in names.items():
        (tmp_path / name).write_text("precious")
        for kind in kinds:
            if kind is own:
                check_outputs(Output("--out", name, kind))
                continue
            with pytest.raises(ValueError, match=rf"--out {name}: this file exists already.* left as it is"):
                check_outputs(Output("--out", name, kind))


@pytest.mark.parametrize(("mode", "umask"), [(0o644, 0o077), (0o600, 0o022), (0o775, 0o022)])
def test_a_file_that_is_written_again_keeps_its_mode_and_owner(tmp_path, mode, umask):
    (path := tmp_path / "out").write_text("old")
    path.chmod(mode)
    os.utime(path, (0, 0))
    if os.getuid() == 0:
        os.chown(path, 12, 34)
    before, own_umask = path.stat(), os.umask(umask)
    try:
        write_atomically(path, "")
        write_atomically("new", "text")
    finally:
        os.umask(own_umask)
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert after.st_mtime > 0 and after.st_size == 0
    assert os.stat("new").st_mode & 0o777 == 0o666 & ~umask


def test_new_and_empty_files_pass_and_the_check_leaves_nothing(tmp_path):
    (tmp_path / "empty").touch()
    check_outputs(
        Output("--save", "empty", outputs.NEW),
        Output("--gif", "new/folders/a.gif", outputs.GIF),
        Output("--plot", None, outputs.PLOT),
        outputs.json_output("-"),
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
