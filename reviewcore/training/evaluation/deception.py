"""The detector as an analyst meets it, on test rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from reviewcore.analyzer import Analyzer
from reviewcore.deception.detector import HIRED
from reviewcore.review import Review, TextScores
from reviewcore.training.corpora import Row
from reviewcore.training.evaluation.labelled import curve, reliability
from reviewcore.training.evaluation.tables import Table, at_least, at_most, share, table, targets
from reviewcore.training.examples import GENUINE, WRITTEN, kind_of
from reviewcore.training.teaching import stars_of

LENGTHS = [10, 20, 40, 80, 160, np.inf]
_SAMPLED = 600
_PLACES = re.compile(
    r"\b(?:Chicago|New York|San Francisco|Boston|Seattle|Paris|London|Barcelona|Amsterdam|Miami)\b"
)
_DISGUISES: dict[str, Callable[[str], str]] = {
    "Lower case": str.lower,
    "Upper case": str.upper,
    "Doubled spaces": lambda text: text.replace(" ", "  "),
    "No space after full stops": lambda text: text.replace(". ", "."),
    "Exclamation marks for full stops": lambda text: re.sub(r"\.(?=\s|$)", "!", text),
    "No final punctuation": lambda text: text.rstrip(".!? "),
    "Another place name": lambda text: _PLACES.sub("Denver", text),
}


class DetectorTrial:
    """Test rows of ten words or more with their scores. The model-written ones stand apart."""

    def __init__(
        self, analyzer: Analyzer, rows: Sequence[Row], scores: Sequence[TextScores]
    ) -> None:
        authors = (row.generator or row.author.replace("_", " ") for row in rows)
        self.analyzer, self.policy = analyzer, analyzer.policy
        frame = pd.DataFrame(
            {
                "text": [row.review.text for row in rows],
                "scores": scores,
                "corpus": [row.corpus for row in rows],
                "domain": [row.domain for row in rows],
                "source": [f"{row.corpus}, {by}" for row, by in zip(rows, authors, strict=True)],
                "kind": [kind_of(row) for row in rows],
                "rating": stars_of(rows).round(),
                "evidence": [text.evidence for text in scores],
                "verdict": [self.policy.verdict(text.evidence) for text in scores],
            }
        )
        frame["length"] = pd.cut(frame.text.str.split().str.len(), LENGTHS, right=False)
        frame["flag"] = frame.verdict == "flag"
        self.not_assessed = int((frame.verdict == "not_assessed").sum())
        self.all = frame[frame.verdict != "not_assessed"].astype({"evidence": float})
        self.public = public = self.all[self.all.corpus != WRITTEN]
        self.honest = public[public.kind == GENUINE]
        self.hired, self.machines = public[public.kind == HIRED], public[public.kind > HIRED]

    def measure(self) -> dict[str, Any]:
        fake = (self.public.kind != GENUINE).to_numpy()
        reliable = reliability(self.public.evidence.to_numpy(), fake, self.policy)
        deletion, escapes = self._deletions(), self._escapes()
        gap = abs((reliable.flags_stated or 0) - (reliable.flags_observed or 0))
        effect = deletion.mean()
        goals = [
            *self._rate_goals(),
            at_most("Expected calibration error", reliable.calibration_error, 0.03),
            at_most("Among flags, mean probability against precision", gap, 0.05),
            at_least(
                "Deleting the top sentence against another",
                effect.effect / effect.effect_others,
                3,
                ".1f",
            ),
            at_least(
                "Deleting the top sentence against the longest",
                effect.effect / abs(effect.longest),
                1,
                ".1f",
            ),
            at_most(
                "Verdicts changed by the worst trivial edit",
                max(e.mean() for e in escapes.values()),
                0.03,
                ".1%",
            ),
        ]
        tables = [
            targets(goals),
            self._by_source(),
            *self._false_alarms(),
            self._by_length(),
            table(
                "Calibration",
                f"Test rows reweighted to {self.policy.base_rate:.0%} fakes, in 15 equal bins.",
                [
                    "Expected calibration error",
                    "Brier score",
                    "Flags' mean probability",
                    "Flags' precision",
                ],
                [[f"{value or 0:.3f}" for value in list(asdict(reliable).values())[2:]]],
            ),
            table(
                "Highlights",
                f"The mean fall in log-odds when one sentence is deleted from {len(deletion):,} "
                "flagged reviews of four sentences or more and they are scored again.",
                [
                    "Top sentence by",
                    "Deleting it",
                    "Deleting another (absolute)",
                    "Deleting the longest",
                ],
                [
                    [name, *(f"{effect[key]:.2f}" for key in (name, f"{name}_others", "longest"))]
                    for name in ("effect", "attention")
                ],
            ),
            table(
                "Trivial edits",
                "Equal numbers of customers', hired and machine reviews; "
                "only those that an edit alters count.",
                ["Edit", "Reviews", "Verdicts changed"],
                [[name, len(changed), share(changed)] for name, changed in escapes.items()],
            ),
        ]
        groups = {"customers": self.honest, "hired": self.hired, "machines": self.machines}
        curves = {name: curve(group.evidence.to_numpy()) for name, group in groups.items()}
        counts = {name: len(group) for name, group in groups.items()}
        return {
            "tables": tables,
            "reliability": asdict(reliable),
            "curves": curves,
            "counts": counts,
        }

    def _rate_goals(self) -> list[list[str]]:
        honest, rated = self.honest, self.honest.groupby("rating").flag.mean()
        caps = {"amazon_products": 0.01, "tripadvisor_hotels": 0.01, "op_spam": 0.05}
        crowd = self.hired.flag[self.hired.corpus == "op_spam"].mean()
        return [
            *(
                at_most(
                    f"Customers flagged, {name}",
                    honest.flag[honest.corpus == name].mean(),
                    cap,
                    ".1%",
                )
                for name, cap in caps.items()
            ),
            at_least("Crowd workers flagged, op_spam fold 5", crowd, 0.85, ".1%"),
            at_least("Machines flagged, generator seen", self.machines.flag.mean(), 0.95, ".1%"),
            at_most("Customers left unsure", (honest.verdict == "unsure").mean(), 0.1, ".1%"),
            at_most(
                "False alarms, one star less five stars",
                rated.get(1, np.nan) - rated.get(5, np.nan),
                0.01,
                ".1%",
            ),
        ]

    def _by_source(self) -> Table:
        return table(
            "Flagged, by source",
            "Test rows of ten words or more, with 95% intervals. Ordinary reviews are presumed "
            f"genuine, so a few of their flags may be right. {self.not_assessed:,} rows were read "
            f"as not English and left out. The {WRITTEN} rows count in no other figure.",
            ["Source and author", "Reviews", "Flagged", "Unsure"],
            [
                [source, len(own), share(own.flag), f"{(own.verdict == 'unsure').mean():.1%}"]
                for (_, source), own in self.all.groupby([self.all.kind.clip(upper=1), "source"])
            ],
        )

    def _false_alarms(self) -> list[Table]:
        domains = self.honest.groupby("domain").filter(lambda own: len(own) >= 50)
        groups = {
            "Stars": self.honest.groupby(self.honest.rating.astype("Int64")),
            "Domain": domains.groupby("domain"),
        }
        return [
            table(
                f"False alarms by {name.lower()}",
                "",
                [name, "Customers' reviews", "Flagged"],
                [[str(key), len(own), share(own.flag)] for key, own in grouped],
            )
            for name, grouped in groups.items()
        ]

    def _by_length(self) -> Table:
        groups = [self.honest, self.hired, self.machines]
        lines = [
            [
                f"{int(band.left)} words or more"
                if band.right == np.inf
                else f"{int(band.left)} to {int(band.right) - 1} words"
            ]
            + [share(group.flag[group.length == band]) for group in groups]
            for band in self.all.length.cat.categories
        ]
        for kept in (1, 2, 4):
            lines.append([f"Cut to the first {kept} of their sentences"])
            for sample in map(self._sample, groups):
                cut = [
                    text[: s.sentences[:kept][-1].end]
                    for text, s in zip(sample.text, sample.scores, strict=True)
                ]
                verdicts = np.array([self.policy.verdict(e) for e in self._evidence(cut)])
                lines[-1].append(share(verdicts[verdicts != "not_assessed"] == "flag"))
        return table(
            "Flagged, by length",
            "A short text shows little. The cut reviews count only where ten words remain.",
            ["Length", "Customers", "Hired writers", "Machines"],
            lines,
        )

    def _deletions(self) -> pd.DataFrame:
        flagged = self.public[
            self.public.flag & (self.public.scores.map(lambda s: len(s.sentences)) >= 4)
        ]
        lines = []
        for text, scores in self._sample(flagged)[["text", "scores"]].itertuples(index=False):
            start, end, attention, effect = np.array(scores.sentences).T
            without = self._evidence([text[: s.start] + text[s.end :] for s in scores.sentences])
            falls = scores.evidence - np.array(without, float)
            line = [falls[np.argmax(end - start)]]
            for top in (effect.argmax(), attention.argmax()):
                line += [falls[top], np.abs(np.delete(falls, top)).mean()]
            lines.append(line)
        return pd.DataFrame(
            lines, columns=["longest", "effect", "effect_others", "attention", "attention_others"]
        ).dropna()

    def _escapes(self) -> dict[str, np.ndarray]:
        groups = [self.honest, self.hired, self.machines]
        size = min(len(group) for group in groups)
        sample = pd.concat([self._sample(group, size) for group in groups])
        changes = {}
        for name, disguise in _DISGUISES.items():
            edited = sample.text.map(disguise)
            altered = edited != sample.text
            verdicts = [self.policy.verdict(e) for e in self._evidence(edited[altered].tolist())]
            if verdicts:
                changes[name] = (sample.verdict[altered] != verdicts).to_numpy()
        return changes

    def _evidence(self, texts: Sequence[str]) -> list[float | None]:
        return [
            text.evidence for text in self.analyzer.score_texts([Review(text) for text in texts])
        ]

    @staticmethod
    def _sample(frame: pd.DataFrame, size: int = _SAMPLED) -> pd.DataFrame:
        return frame.sample(min(size, _SAMPLED, len(frame)), random_state=0)
