"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert found
    return "\n".join(found)


def run(command, folder, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path} | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_first_analysis_and_the_api_examples(tmp_path):
    output = run(["bash", "-ec", blocks("first-analysis.md", "sh")], tmp_path)
    assert "FGFR3 is gene 1 of" in output
    assert re.search(r"\b1\s+FBN1\b", output)
    assert "FGFR3 is gene 1 of" in run([sys.executable, "-c", blocks("api.md", "python")], tmp_path)


def test_shell_completion(tmp_path):
    words = {"COMP_WORDS": "varsleuth rank --pa", "COMP_CWORD": "2"}
    assert "--panel" in run(["varsleuth"], tmp_path, _VARSLEUTH_COMPLETE="bash_complete", **words)


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
