"""How much of the package checking a certificate loads. docs/proof-rules.md states the bound."""

import json
import subprocess
import sys

import exactreg as er

COUNT = """
import json, sys, exactreg
exactreg.check(sys.stdin.read())
loaded = {name: module.__file__ for name, module in sys.modules.items() if name.startswith("exactreg")}
print(json.dumps({name: len(open(path, "rb").readlines()) for name, path in loaded.items()}))
"""


def test_the_base_is_small_and_holds_no_forgiving_reader():
    certificate = json.dumps(er.verify("M*X = 0").certificate)
    done = subprocess.run(
        [sys.executable, "-c", COUNT], input=certificate, capture_output=True, text=True, check=True
    )
    lines = json.loads(done.stdout)
    assert not [name for name in lines if ".language" in name]
    assert not [name for name in lines if ".search" in name or ".evidence" in name]
    assert sum(lines.values()) <= 3_900
