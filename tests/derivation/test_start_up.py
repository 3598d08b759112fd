import subprocess
import sys


def test_written_topics_import_neither_numpy_nor_sympy():
    script = (
        "import sys, exactreg; str(exactreg.derive('simple-regression'))\n"
        "print({'numpy', 'sympy'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "set()\n"
