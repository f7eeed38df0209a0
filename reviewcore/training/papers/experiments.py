"""Runs the experiments by name."""

from collections.abc import Iterator, Sequence
from functools import cache

from reviewcore.training.papers.case_study import case_study
from reviewcore.training.papers.jin import CORPORA, RatedCorpus
from reviewcore.training.papers.laboratory import Laboratory
from reviewcore.training.papers.ren_zhang import RenZhang
from reviewcore.training.papers.results import Table

_DECEPTION = {
    "ren-2": RenZhang.development,
    "ren-3": RenZhang.in_domain,
    "ren-4": RenZhang.cross_domain,
}


def run_experiments(laboratory: Laboratory, names: Sequence[str]) -> Iterator[list[Table]]:
    """The tables of each experiment, as it ends."""
    ren_zhang = cache(lambda: RenZhang(laboratory))
    rated = cache(lambda subject: RatedCorpus(laboratory, subject))
    for name in names:
        if name in _DECEPTION:
            yield _DECEPTION[name](ren_zhang())
        elif name == "jin-case-study":
            yield case_study(laboratory, {subject: rated(subject) for subject in CORPORA})
        else:
            yield rated(name.removeprefix("jin-")).tables()
