"""Saving documents."""

import os
import shutil
from pathlib import Path

import pytest

from exactreg import document as d
from exactreg.errors import ExactregError

PAGE = d.Document("Größe", [d.Equation(d.equals(d.Symbol("b"), 2))])


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.txt", "Größe"), ("a.md", "## Größe"), ("a.HTML", "<!DOCTYPE"), ("a.tex", r"\documentclass")],
)
def test_the_extension_sets_the_format(tmp_path, name, start):
    PAGE.save(tmp_path / name)
    assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(("name", "cause"), [("a.odt", "End it in"), ("missing/a.txt", "Cannot write")])
def test_a_bad_path_is_refused(tmp_path, name, cause):
    with pytest.raises(ExactregError, match=cause):
        PAGE.save(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "a.txt").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(ExactregError, match="No space"):
        PAGE.save(tmp_path / "a.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_without_tex_a_pdf_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ExactregError, match="Install TeX Live"):
        PAGE.save(tmp_path / "a.pdf")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_pdf_has_the_same_bytes_each_time(tmp_path):
    for name in ("a.pdf", "b.pdf"):
        PAGE.save(tmp_path / name)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()


posix = pytest.mark.skipif(os.name != "posix", reason="needs FIFOs and symbolic links")


@posix
@pytest.mark.parametrize("name", ["pipe.txt", "link.txt"])
def test_a_fifo_is_written_into(tmp_path, name):
    os.mkfifo(pipe := tmp_path / "pipe.txt")
    (tmp_path / "link.txt").symlink_to(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        PAGE.save(tmp_path / name)
        assert reader.read().decode() == f"{PAGE}\n"
    assert pipe.is_fifo()


@posix
def test_a_device_is_written_into(tmp_path):
    reader, terminal = os.openpty()
    (link := tmp_path / "a.txt").symlink_to(os.ttyname(terminal))
    PAGE.save(link)
    assert os.read(reader, 7).decode() == "Größe"
    assert link.is_char_device()
    os.close(reader)
    os.close(terminal)


@posix
def test_a_link_stays_and_its_file_keeps_its_mode(tmp_path):
    (link := tmp_path / "link.txt").symlink_to("a.txt")
    PAGE.save(link)
    (tmp_path / "a.txt").chmod(0o640)
    PAGE.save(link)
    assert link.is_symlink()
    assert (tmp_path / "a.txt").read_text(encoding="utf-8") == f"{PAGE}\n"
    assert link.stat().st_mode & 0o777 == 0o640


@posix
def test_a_loop_of_links_and_a_folder_are_refused(tmp_path):
    (tmp_path / "loop.txt").symlink_to("loop.txt")
    (tmp_path / "folder.txt").mkdir()
    for name in ("loop.txt", "folder.txt"):
        with pytest.raises(ExactregError, match="Cannot write"):
            PAGE.save(tmp_path / name)
    assert (tmp_path / "loop.txt").is_symlink()


def test_a_protected_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("old")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # No mode protects a file from root.
    with pytest.raises(ExactregError, match="Permission denied"):
        PAGE.save(tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "old"
