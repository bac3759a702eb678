#!/usr/bin/env python3
"""Starts the course: `python start.py`, `python start.py demos` or `python start.py check`.

The first run installs what the course needs into .venv, beside this file, and nowhere else.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

NEEDED = (3, 11)
HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    """Do nothing if this very hand-out was installed here, to the end, by an earlier run."""
    pyproject, stamp = HERE / "package" / "pyproject.toml", ENVIRONMENT / "installed"
    if not pyproject.is_file():
        sys.exit("Error: the folder `package` is not beside start.py. Unpack the whole zip first.")
    place = os.fsencode(HERE) + b"\n"
    wanted = place + pyproject.read_bytes()
    before = stamp.read_bytes() if stamp.is_file() and PYTHON.exists() else b""
    if before == wanted:
        return
    print("Installing the course. This needs the internet, and takes a few minutes.", flush=True)
    stamp.unlink(missing_ok=True)
    # An environment that is half made, or has been moved, cannot be trusted.
    if not before.startswith(place):
        run(sys.executable, "-m", "venv", "--clear", ENVIRONMENT)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", pyproject.parent)
    stamp.write_bytes(wanted)


def run(*command: object) -> None:
    if subprocess.call(list(map(str, command))):
        sys.exit("Error: the install stopped, for the reason above. It is safe to try again.")


def main() -> None:
    if sys.version_info < NEEDED:
        version = sys.version.split()[0]
        sys.exit(f"Error: the course needs Python 3.11 or later, and this is Python {version}.")
    try:
        install()
    except KeyboardInterrupt:
        sys.exit("\nThe install was interrupted. It is safe to try again.")
    except OSError as error:
        sys.exit(f"Error: {error}")
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith(("--no-browser", "--port")):
        arguments.insert(0, "lab")
    # The work folder stays beside this file, but a path that was typed means what it says.
    arguments[1:] = [str(Path(w).resolve()) if Path(w).exists() else w for w in arguments[1:]]
    os.chdir(HERE)
    command = [str(PYTHON), "-P", "-m", "gradcheck", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Ctrl+C is for JupyterLab to handle.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
