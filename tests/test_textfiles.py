"""Text comes back as it was saved, whether a file is read whole or in blocks."""

import random

import pytest

from exactreg import ExactregError, textfiles


def in_blocks(path):
    opener, _ = textfiles.utf8_opener(path)
    with opener() as file:
        return b"".join(textfiles.byte_chunks(file)).decode("utf-8-sig")


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    monkeypatch.setattr(textfiles, "CHUNK_BYTES", 17)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_made_up_tables_are_read_as_saved(encoding, tmp_path):
    draw, path = random.Random(1), tmp_path / "table.csv"
    rare = "é°€µ²ñß“" + "β×≥日本😀" * (encoding != "cp1252")
    for _ in range(300):
        cells = draw.choices(["12.5", "x", "coding: latin1", *rare], k=draw.randint(0, 30))
        text = "".join(cell + draw.choice([",", "\r\n"]) for cell in cells)
        path.write_bytes(text.encode(encoding))
        assert textfiles.read_text(path) == in_blocks(path) == text


@pytest.mark.parametrize("read", [textfiles.read_text, in_blocks])
@pytest.mark.parametrize("raw", [b"y,x\n1,\0\n", b"y,x\n1,\x81\x8d\n", "y,x\n1,2\n".encode("utf-16-le")])
def test_what_is_not_text_is_refused(read, raw, tmp_path):
    (path := tmp_path / "table.csv").write_bytes(raw)
    with pytest.raises(ExactregError, match="is not text"):
        read(path)


def test_first_accents_that_are_also_utf8_do_not_decide(tmp_path):
    text = "Ã©,1\n" * 20 + "é,2\n"
    (path := tmp_path / "table.csv").write_bytes(text.encode("cp1252"))
    assert textfiles.read_text(path) == in_blocks(path) == text
