// Usage: node pyodide.mjs MODULE [ARGUMENTS]. Runs `python -m MODULE` under Pyodide.
// The current folder holds the npm package in node_modules, and the unpacked wheels in site.
import { createRequire } from "node:module";
import path from "node:path";

const RUN_MODULE = `
import os, runpy, sys

os.chdir("/here")
sys.path[:0] = ["/here", "/here/site"]
sys.argv, status = list(argv), 0
try:
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
except SystemExit as stop:
    status = int(stop.code or 0)
sys.stdout.flush()
status`;

const { loadPyodide } = createRequire(path.resolve("index.js"))("pyodide");
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/here", process.cwd());
try {
    process.exitCode = pyodide.runPython(RUN_MODULE, { globals: pyodide.toPy({ argv: process.argv.slice(2) }) });
} catch (error) {
    // Node would print the whole of Pyodide's minified source above the traceback.
    console.error(error.message);
    process.exitCode = 1;
}
