"""How much of the package checking a certificate loads. docs/proof-rules.md states these bounds."""

import json
import subprocess
import sys

import pytest

import exactreg as er

COUNT = """
import json, sys, exactreg
exactreg.check(sys.stdin.read())
if sys.argv[1] == "all":
    import exactreg.proof.kernel.analysis
    list(exactreg.proof.kernel.rules.subjects())
loaded = {name: module.__file__ for name, module in sys.modules.items() if name.startswith("exactreg")}
print(json.dumps({name: len(open(path, "rb").readlines()) for name, path in loaded.items()}))
"""
LANGUAGE = {"canonical", "limits", "records", "shapes", "spelling", "terms", "theory"}


@pytest.mark.parametrize(("rules", "most"), [("cited", 2_700), ("all", 3_900)])
def test_the_base_is_small_and_holds_no_forgiving_reader(rules, most):
    certificate = json.dumps(er.verify("M*X = 0").certificate)
    done = subprocess.run(
        [sys.executable, "-c", COUNT, rules], input=certificate, capture_output=True, text=True, check=True
    )
    lines = json.loads(done.stdout)
    assert {name.split(".")[-1] for name in lines if ".language." in name} == LANGUAGE
    assert not [name for name in lines if ".search" in name or ".evidence" in name]
    assert sum(lines.values()) <= most
