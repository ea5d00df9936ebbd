"""What a player's process needs in order to run in the sandbox, and to explain its refusals."""

import base64
import errno
import json
import os
import site
import sys
from pathlib import Path
from typing import Any

OWN_FILES = "it has no files but its own, beside it and in /tmp"
REFUSALS = {
    errno.EAGAIN: "it cannot start processes",
    errno.ENETUNREACH: "it has no network",
    errno.ENOSYS: "it cannot make that system call",
    errno.ENOENT: OWN_FILES,
    errno.EROFS: OWN_FILES,
}


def print_installation() -> None:
    """Only installed libraries are shown to a player, and not whatever else is on this machine's `sys.path`."""
    libraries = {Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("lib", "lib64")}
    libraries |= {Path(each) for each in (*site.getsitepackages(), site.getusersitepackages())}
    path = [each for each in sys.path if any(Path(each).is_relative_to(library) for library in libraries)]
    package = Path(__file__).parent
    installation = {
        "executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
        "path": [*path, str(package.parent)],
        "visible": [str(each) for each in (*sorted(libraries), Path(sys.base_prefix, "lib").resolve(), package)],
    }
    print(json.dumps(installation))


def unpack(file: dict[str, Any]) -> str:
    """Writes the player and its other files to a folder of their own, and gives the player's path there."""
    folder = Path("player").absolute()
    folder.mkdir()
    os.chdir(folder)
    for name, content in file.get("files", {}).items():
        (folder / name).write_bytes(base64.b64decode(content))
    path = folder / os.path.basename(file["path"])
    path.write_text(file["text"], encoding="utf-8")
    return str(path)


def remark_on(error: BaseException, limits: dict[str, int]) -> str:
    """Names the limit that may have caused the error."""
    if isinstance(error, MemoryError):
        return f"; in the sandbox it has {limits['memory_mb']} MB of memory"
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return f"; in the sandbox it has {limits['disk_mb']} MB of disk"
    if isinstance(error, OSError) and error.errno in REFUSALS:
        return f"; in the sandbox {REFUSALS[error.errno]}"
    return ""
