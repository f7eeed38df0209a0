import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", text_of(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])] == []


@pytest.mark.filterwarnings("ignore:.*no text")
def test_the_python_examples_run(capsys):
    examples = re.findall(r"```python\n(.*?)```", text_of(ROOT / "docs/python.md"), re.DOTALL)
    for example in examples:
        exec(example, {})
    assert capsys.readouterr().out.startswith("flag")


def test_the_table_of_targets_is_the_shipped_models_own():
    from benchmarks import targets

    assert text_of(targets.PAGE) == targets.page()
