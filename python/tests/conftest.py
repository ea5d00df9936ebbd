import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GAMES = ROOT / "tests/games"
COMMAND = str(Path(sysconfig.get_path("scripts")) / "anygame")

# A turn-taking, a simultaneous, a three-role and a dice game, and hidden ones in both languages.
KINDS = ["connectfour", GAMES / "roshambo.kif", GAMES / "trio.hrf", GAMES / "pig.hrf", "leduc", GAMES / "doors.kif"]

COUNTER = """role(a) init(control(a)) init(count(0)) legal(more) legal(stop)
more :: count(N) & plus(N,1,M) ==> ~count(N) & count(M)
stop :: stopped
terminal :- stopped
goal(a,N) :- count(N)"""

WIDE = f"""role(a) role(b) other(a,b) other(b,a) init(control(a))
place(N) :- member(N,{list(range(1, 25))})
legal(go(X,Y,Z)) :- place(X) & place(Y) & place(Z)
go(X,Y,Z) :: control(R) & other(R,O) ==> ~control(R) & control(O) & hit(R,Z)
terminal :- hit(b,_)
goal(R,100) :- hit(R,7)"""


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    os.environ["ANYGAME_DATA"] = str(tmp_path_factory.mktemp("data"))


def each_kind(test):
    return pytest.mark.parametrize("name", KINDS, ids=lambda name: Path(name).stem)(test)


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=1200, **options)


def command(*args, **options):
    return subprocess.run([COMMAND, *map(str, args)], capture_output=True, text=True, timeout=600, **options)
