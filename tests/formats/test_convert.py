import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

TABLE = "wer,was,wann\nAda,Hallo,01/02/2024\n"


def test_options_answer_what_the_errors_ask(run, tmp_path):
    (path := tmp_path / "a.csv").write_text(TABLE)
    columns = ["--text-column", "was", "--time-column", "wann"]
    for options, asked in [([], "--text-column"), (columns, "--date-order")]:
        failed = run("convert", path, *options, check=False)
        assert (failed.returncode, failed.stdout) == (1, "")
        assert asked in failed.stderr
    done = run("convert", path, *columns, "--date-order", "day-first")
    assert json.loads(done.stdout)["time"] == "2024-02-01T00:00:00"
    assert "Read 1 message" in done.stderr
    assert "other columns were kept with their messages (1; wer)" in done.stderr


def test_standard_input_to_another_format(run):
    result = run("convert", "-", "--to", "kummerfeld", input="id,parent,text\n1,,a\n2,1,b\n")
    assert result.stdout.splitlines()[1] == "stdin.annotation.txt:1 0 -"


def test_no_escape_reaches_the_terminal_in_a_refusal(run):
    refused = run("convert", "-", "--format", "csv", input="Ada\x1b[2J,b\n1,2", check=False)
    assert "Ada [2J" in refused.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_no_escape_reaches_a_terminal_in_a_result():
    line = json.dumps({"stream": "s", "id": "1", "author": "Ada\x1b[2J", "text": "Hi"})
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "threadwise", "convert", "-", "--to", "csv"]
    subprocess.run(command, input=line.encode(), stdout=terminal, check=True)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as file:  # Linux ends it with an error.
        while block := file.read(4096):
            shown += block
    assert b"Ada [2J" in shown
