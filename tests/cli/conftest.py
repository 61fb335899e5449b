import json
import shlex

import pytest
from typer.main import get_command

from studio.cli.main import app


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in this process, in `tmp_path`. Gives its JSON or else its text, and keeps its `errors`."""
    monkeypatch.chdir(tmp_path)

    def command(line, *words):
        words = [*shlex.split(line), *map(str, words)]
        assert not get_command(app).main(words, standalone_mode=False)
        out, command.errors = capsys.readouterr()
        return json.loads(out) if "--json" in words else out

    return command
