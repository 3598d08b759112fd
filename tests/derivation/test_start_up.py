import subprocess
import sys

from exactreg.derivation.catalogue import COMPUTED


def test_sympy_topics_import_neither_numpy_nor_the_prover():
    script = (
        "import sys, exactreg\n"
        f"for topic in {list(COMPUTED)}: str(exactreg.derive(topic))\n"
        "print(sorted({'numpy', 'exactreg.proof.search.prover'} & set(sys.modules)))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "[]\n"


def test_written_topics_import_neither_numpy_nor_sympy():
    script = (
        "import sys, exactreg; str(exactreg.derive('ridge')); print({'numpy', 'sympy'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "set()\n"
