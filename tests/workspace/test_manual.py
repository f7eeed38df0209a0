import re
from pathlib import Path

from reviewcore.workspace import Collection, Workspace

MANUAL = (Path(__file__).parents[2] / "docs" / "workspace.md").read_text(encoding="utf-8")


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})
    assert "No such order" in (tmp_path / "handoff.csv").read_text(encoding="utf-8")


def test_the_manual_lists_every_method():
    members = vars(Workspace) | vars(Collection)
    public = [name for name, member in members.items() if callable(member) and name[0] != "_"]
    assert [name for name in public if f"`{name}(" not in MANUAL] == []
