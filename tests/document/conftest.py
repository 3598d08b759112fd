import shutil
import zipfile

import pytest


@pytest.fixture
def pandoc():
    """Skips without pandoc, and reads the text of a Word file that it made."""
    if not shutil.which("pandoc"):
        pytest.skip("pandoc is not installed")

    def read(path):
        with zipfile.ZipFile(path) as file:
            return file.read("word/document.xml").decode()

    return read
