"""Installs the importers' libraries, and starts an importer with them. It runs as a script, since the package
cannot be imported before NumPy has been found.

    main.py where               prints the libraries' folder, which need not exist
    main.py install [FOLDER]    makes that folder or else this one, unless it is there
    main.py import FORMAT PATH  converts a file, as client/import/python.c asks
"""

import argparse
import hashlib
import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
REQUIREMENTS = HERE / "requirements.txt"

# Other pins or another Python give another name, so no folder is ever out of date.
NAME = f"importers-{hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:8]}-{sys.implementation.cache_tag}"
FOR_ALL_USERS = Path("/usr/local/lib", f"sheaf-{NAME}")
FOR_THIS_USER = Path(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "sheaf", NAME)


def installed_folder() -> Path | None:
    return next((folder for folder in (FOR_ALL_USERS, FOR_THIS_USER) if os.path.isdir(folder)), None)


def install(folder: Path) -> None:
    """The folder takes its name only once it is whole."""
    os.umask(0o022)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as work:
        fetched = Path(work, "libraries")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--no-deps",
               "--only-binary=:all:", "--require-hashes", f"--requirement={REQUIREMENTS}",
               f"--target={fetched}"]
        if subprocess.run(pip, env={**os.environ, "PIP_ROOT_USER_ACTION": "ignore"}).returncode:
            sys.exit("The importers' libraries need Python 3.11 to 3.14 with pip, and a package index.")
        fetched.rename(folder)


def install_for_most_users() -> None:
    folder = FOR_ALL_USERS if os.access(FOR_ALL_USERS.parent, os.W_OK) else FOR_THIS_USER
    if not folder.is_dir() and not FOR_ALL_USERS.is_dir():
        print("Installing the importers' libraries.", file=sys.stderr)
        install(folder)
    print(f"The importers' libraries are in {installed_folder()}", file=sys.stderr)


def convert(arguments: argparse.Namespace) -> dict[str, object]:
    """Without the folder, the libraries are this Python's own, as they are where pip has installed Sheaf."""
    libraries = installed_folder()
    sys.path[:1] = [str(HERE.parents[1]), *([str(libraries)] if libraries else [])]
    try:
        from sheaf.importers.conversion import run
        return run(arguments)
    except ModuleNotFoundError as error:
        if error.name == "lib3mf" and platform.machine() != "x86_64":
            return {"error": f"3MF needs lib3mf, whose makers have no build for {platform.machine()}; "
                             "convert the file to OBJ or glTF, or submit it from an x86-64 machine"}
        return {"error": f"it needs the Python library {error.name}; to install that, run: sheaf setup"}


def main() -> None:
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("where")
    commands.add_parser("install").add_argument("folder", type=Path, nargs="?")
    importing = commands.add_parser("import")
    importing.add_argument("format")
    importing.add_argument("path", type=Path)
    importing.add_argument("--z-up", action="store_true")
    importing.add_argument("--scene")
    importing.add_argument("--frames")
    importing.add_argument("--variant", action="append", default=[])
    importing.add_argument("--fps", type=float)
    importing.add_argument("--allow-missing", action="store_true")
    arguments = parser.parse_args()
    if arguments.command == "where":
        print(installed_folder() or FOR_ALL_USERS)
    elif arguments.command == "import":
        Path("report.json").write_text(json.dumps(convert(arguments)))
        os._exit(0)  # To take a large scene apart would only cost time.
    elif arguments.folder:
        install(arguments.folder)
    else:
        install_for_most_users()


if __name__ == "__main__":
    main()
