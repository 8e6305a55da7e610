"""Install the course into .venv if need be, then run `heldout ARGS`. No ARGS means `lab`; `test` runs the tests."""

# Python 2 must be able to parse this file, to say that it is too old: no f-strings and no annotations.
# mypy: allow-untyped-defs, allow-untyped-calls
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Heldout needs Python 3.11 or newer, and this is " + sys.version.split()[0] + ". See python.org/downloads")

import hashlib
import importlib.util
import os
import signal
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "heldout-installed-1"  # three words: which folder, which pyproject.toml, which extras
UNFINISHED = ROOT / ".heldout" / "installing"


def step(message, *command):
    sys.stderr.write(message + " ")
    with subprocess.Popen(command, cwd=ROOT) as process:
        while process.poll() is None:
            sys.stderr.write(".")
            sys.stderr.flush()
            time.sleep(2)
    sys.stderr.write("\n")
    return process.returncode


def install(target):
    wanted = [hashlib.sha256(part).hexdigest() for part in (bytes(ROOT), (ROOT / "pyproject.toml").read_bytes())]
    found = STAMP.read_text().split() if STAMP.exists() else []
    # A .venv holds absolute paths, and pip cannot repair a package that it was unpacking when it was stopped.
    afresh = UNFINISHED.exists() or not PYTHON.exists() or found[:1] not in ([], wanted[:1])
    if not afresh and found in (wanted + [target], wanted + [".[test]"]):
        return
    if not (importlib.util.find_spec("venv") and importlib.util.find_spec("ensurepip")):
        sys.exit("This Python lacks its venv module. On Debian or Ubuntu: sudo apt install python3-venv")
    UNFINISHED.parent.mkdir(exist_ok=True)
    UNFINISHED.touch()
    if afresh and step("Making a private Python in .venv", sys._base_executable, "-m", "venv", "--clear", VENV):
        sys.exit("Could not make .venv; the cause is above.")
    message = "Installing the course and its libraries. This needs the internet and takes a few minutes"
    failure = step(message, PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", target)
    if failure:
        if failure > 0 and not afresh:
            UNFINISHED.unlink()  # pip gave up in good order, so what worked before still does.
        sys.exit("The installation failed; the cause is above. Check the connection, then run this again.")
    # Before 3.12.4, Python on Windows misreads a path here that is not ASCII. A relative one always is.
    for link in VENV.glob("**/site-packages/*heldout.pth"):
        link.write_text(os.path.relpath(ROOT, link.parent) + "\n")
    STAMP.write_text(" ".join(wanted + [target]))
    UNFINISHED.unlink()


def main(arguments):
    testing = arguments[0] == "test"
    if testing and not (ROOT / "tests").is_dir():
        sys.exit("This copy of the course has no tests. To mark a lesson: python start.py check LESSON")
    install(".[test]" if testing else ".")
    if testing and not any(Path(argument.split("::")[0]).exists() for argument in arguments[1:]):
        os.chdir(ROOT)
    module = ["pytest", "-n", "auto"] + arguments[1:] if testing else ["autograder"] + arguments
    command = [str(PYTHON), "-P", "-m"] + module  # -P: a helpers.py in the caller's folder must not be imported
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent)] + os.get_exec_path())
    os.environ["HELDOUT_COMMAND"] = "python start.py"
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches the command too, which decides when to stop.
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    try:
        main(sys.argv[1:] or ["lab"])
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run this again to finish installing.")
    except OSError as error:
        sys.exit("Could not start: " + str(error))
