"""Verdicts and scores in an analyst's words."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st
from markupsafe import Markup

from reviewcore.review import MIN_ASSESSED_WORDS, Analysis, Policy, Verdict
from reviewcore.ui import formats
from reviewcore.ui.escaping import fill, show


class Wording(NamedTuple):
    symbol: str
    name: str
    advice: str

    @property
    def label(self) -> str:
        return f"{self.symbol} {self.name}"


VERDICTS: Mapping[Verdict, Wording] = {
    "flag": Wording("▲", "Flagged", "Worth a closer look: a flag is advice, not proof."),
    "unsure": Wording("◆", "Unsure", "The wording alone does not settle it."),
    "clear": Wording("●", "No sign in the text", "That does not prove the review genuine."),
    "not_assessed": Wording("○", "Not assessed", "It is neither flagged nor cleared."),
}

#: The tooltip of each number, wherever it is shown.
HELP = {
    "deception": "The chance that no real customer wrote this from experience, judged from its "
    "wording at the expected share of fakes. It covers hired, insider and machine fakes.",
    "machine_written": "The chance that a machine worded this, whoever the author. A real "
    "customer may have had help or a translation, so this alone does not make a review fake.",
    "rating": "The overall rating that the reviewer gave.",
    "predicted_rating": "The rating to expect from the text, the aspect scores and the reviewer's "
    "other reviews. The review's own rating plays no part.",
    "text_rating": "The rating that the words alone suggest.",
    "similarity": "How close two reviews are in topic and tone. 1.00 is the closest.",
}


def verdict_help(verdict: Verdict, policy: Policy) -> str:
    flag, unsure = formats.percent(policy.flag_at), formats.percent(policy.unsure_at)
    rule = {
        "flag": f"The chance of a fake is {flag} or more.",
        "unsure": f"The chance of a fake is between {unsure} and {flag}.",
        "clear": f"The chance of a fake is under {unsure}.",
        "not_assessed": f"Under {MIN_ASSESSED_WORDS} words, too long, or not in English.",
    }
    if policy.flag_at < 0.5:
        rule["flag"] += " That is under an even chance, so some flags are more likely genuine."
    return f"{rule[verdict]} {VERDICTS[verdict].advice}"


def verdict_badge(verdict: Verdict) -> Markup:
    return fill(
        '<span class="rc-badge rc-{verdict}"><span class="rc-symbol">{words.symbol}</span> '
        "{words.name}</span>",
        verdict=verdict,
        words=VERDICTS[verdict],
    )


def verdict_banner(analysis: Analysis) -> None:
    if analysis.deception is None:
        finding = " ".join(analysis.reasons)
    else:
        finding = (
            f"The chance that it is fake is {formats.chance(analysis.deception)}, "
            f"assuming that {formats.percent(analysis.policy.base_rate)} of reviews are."
        )
    show(
        '<div class="rc-verdict rc-{verdict}" role="status"><strong>'
        '<span class="rc-symbol">{words.symbol}</span> {words.name}</strong>'
        "{finding} {words.advice}</div>",
        verdict=analysis.verdict,
        words=VERDICTS[analysis.verdict],
        finding=finding,
    )


def verdict_summary(counts: Mapping[Verdict, int], policy: Policy) -> None:
    """How many reviews got each verdict. Shares are of the reviews assessed."""
    total = sum(counts.values())
    assessed = total - counts.get("not_assessed", 0)
    first, *others = st.columns(1 + len(VERDICTS))

    def tile(label: str, number: int, note: str, tooltip: str) -> None:
        st.metric(
            label,
            f"{number:,}",
            note,
            delta_color="off",
            delta_arrow="off",
            help=tooltip,
            border=True,
        )

    with first:
        tile("Reviews", total, f"{assessed:,} assessed", "Every row, assessed or not.")
    for column, (verdict, words) in zip(others, VERDICTS.items(), strict=True):
        number = counts.get(verdict, 0)
        whole, name = (total, "all") if verdict == "not_assessed" else (assessed, "assessed")
        note = f"{formats.percent(number / whole)} of {name}" if whole else "none assessed"
        with column:
            tile(words.label, number, note, verdict_help(verdict, policy))
