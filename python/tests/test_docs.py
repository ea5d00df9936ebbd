import json
import os
import re

import pytest
from conftest import ROOT, command, python


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("number", range(len(examples("python.md"))))
def test_an_example_runs(number, tmp_path):
    # On small matrices, the threads of NumPy's library only get in the way of other tests.
    done = python(examples("python.md")[number], cwd=tmp_path, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    assert (done.returncode, done.stderr) == (0, ""), done.stdout


def test_the_player_of_the_manual_plays(tmp_path):
    (tmp_path / "player.py").write_text(examples("writing-players.md")[0])
    done = command("match", "tictactoe", "python:player.py", "random", "--play-clock", 30, "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["errors"] == []
