"""What a threshold and a base rate would flag, and how far the stated chances can be believed."""

from collections.abc import Mapping
from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from reviewcore.review import Policy
from reviewcore.training.evaluation.labelled import OperatingPoint, operating_point
from reviewcore.ui import formats, theme
from reviewcore.ui.escaping import as_chart_label
from reviewcore.ui.measured import Metrics
from reviewcore.ui.settings import BASE_RATES

_THRESHOLDS = range(1, 100)
_SHARES = {"range": [-0.02, 1.02], "tickformat": ".0%"}


def _at(policy: Policy, percent: int) -> Policy:
    return replace(policy, flag_at=percent / 100, unsure_at=percent / 100)


def _in_words(point: OperatingPoint, base_rate: float) -> None:
    if point.precision is None:
        st.markdown("#### Nothing would be flagged", anchors=False)
        return
    st.markdown(f"#### Of 100 flags, about {100 * point.precision:.0f} are right", anchors=False)
    fakes = 1000 * base_rate
    st.markdown(
        f"Likely {100 * point.low:.0f} to {100 * point.high:.0f}. Among 1,000 assessed reviews, "
        f"**{fakes * point.recall:.0f} of the {fakes:.0f} fakes** are caught, and "
        f"**{(1000 - fakes) * point.false_alarms:.0f} of the {1000 - fakes:.0f} genuine ones** "
        "are flagged by mistake."
    )


def threshold_explorer(
    metrics: Metrics, mixes: Mapping[str, Mapping[str, float]], policy: Policy, *, key: str
) -> None:
    """`mixes` names the mixes of fakes on offer, each as shares of the measured groups."""
    controls, chart = st.columns([2, 3], gap="large")
    with controls:
        answer = st.container()
        default = round(100 * policy.flag_at)
        threshold = st.slider(
            "Flag from a chance of",
            _THRESHOLDS[0],
            _THRESHOLDS[-1],
            default,
            format="%d%%",
            key=f"{key}-threshold",
            help=f"The default is {default}%. A flag is a reason to look, so it need not mean "
            "that a fake is more likely than not. Moving this changes only this chart.",
        )
        base_rate = st.select_slider(
            "Share of reviews that are fake",
            BASE_RATES,
            policy.base_rate,
            format_func=formats.percent,
            key=f"{key}-base-rate",
            help="The base rate. The chances follow it, so a rarer fake needs stronger evidence.",
        )
        mix = next(iter(mixes))
        if len(mixes) > 1:
            mix = st.segmented_control(
                "The fakes are by", list(mixes), default=mix, required=True, key=f"{key}-mix"
            )
    policy = replace(policy, base_rate=base_rate)
    points = [operating_point(metrics, mixes[mix], _at(policy, own)) for own in _THRESHOLDS]
    with answer:
        _in_words(points[_THRESHOLDS.index(threshold)], base_rate)
    lines = {
        "Precision": ([point.precision for point in points], theme.PURPLE, "solid"),
        "Recall": ([point.recall for point in points], theme.ORANGE, "dash"),
        "False alarms": ([point.false_alarms for point in points], theme.BLUE, "dot"),
    }
    x = [own / 100 for own in _THRESHOLDS]
    figure = go.Figure(
        [
            go.Scatter(x=x, y=y, name=name, line={"color": color, "dash": dash}, yhoverformat=".1%")
            for name, (y, color, dash) in lines.items()
        ],
        {
            "hovermode": "x unified",
            "xaxis": _SHARES | {"title": "Flag from a chance of"},
            "yaxis": _SHARES,
        },
    )
    figure.add_vline(threshold / 100, line={"color": theme.GREY, "width": 1})
    with chart:
        theme.show_chart(
            figure,
            height=370,
            key=f"{key}-curves",
            alt="Precision, recall and false alarms at each threshold",
        )


def reliability_diagram(reliability: Metrics, base_rate: float, *, key: str) -> None:
    words, chart = st.columns([2, 3], gap="large")
    with words:
        st.markdown("#### Can the chances be believed?", anchors=False)
        st.markdown(
            "Each dot is a group of reviews with similar scores. On the diagonal, the stated "
            "chance is the true one. On average they are "
            f"**{100 * reliability['calibration_error']:.1f} points** apart, with the reviews "
            f"reweighted to {formats.percent(base_rate)} fakes."
        )
        if reliability["flags_stated"] is not None:
            st.markdown(
                f"Flags state {formats.percent(reliability['flags_stated'])} on average, and "
                f"{formats.percent(reliability['flags_observed'])} of them are fake."
            )
    # Most reviews have small chances, which would otherwise crowd into one corner.
    ticks = [0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1]
    axis = {
        "range": [-0.03, 1.03],
        "tickvals": [tick**0.5 for tick in ticks],
        "ticktext": [f"{tick:.0%}" for tick in ticks],
    }
    stated, observed = reliability["stated"], reliability["observed"]
    figure = go.Figure(
        [
            go.Scatter(
                x=[0, 1],
                y=[0, 1],
                mode="lines",
                line={"color": theme.GREY, "dash": "dot"},
                hoverinfo="skip",
            ),
            go.Scatter(
                x=[share**0.5 for share in stated],
                y=[share**0.5 for share in observed],
                mode="lines+markers",
                marker={"color": theme.ORANGE, "size": 9},
                hovertext=[
                    f"Stated {a:.1%}, fake {b:.1%}" for a, b in zip(stated, observed, strict=True)
                ],
                hoverinfo="text",
            ),
        ],
        {
            "showlegend": False,
            "xaxis": axis | {"title": "Stated chance of a fake (square-root scale)"},
            "yaxis": axis | {"title": "Share that were fake"},
        },
    )
    with chart:
        theme.show_chart(figure, height=320, key=f"{key}-reliability", alt="Reliability diagram")


def scatter_chart(scatter: Metrics, *, key: str) -> None:
    """Ren & Zhang's Figure 2. Points off the diagonal are where the two models disagree."""
    marks = zip(scatter["series"], (theme.BLUE, theme.ORANGE), ("circle", "x"), strict=True)
    figure = go.Figure(
        [
            go.Scatter(
                x=[x for x, _ in series["points"]],
                y=[y for _, y in series["points"]],
                name=as_chart_label(formats.heading(series["author"])),
                mode="markers",
                marker={"color": color, "symbol": symbol, "size": 5, "opacity": 0.6},
            )
            for series, color, symbol in marks
        ],
        {f"{name}axis": _SHARES | {"title": as_chart_label(scatter[name])} for name in "xy"},
    )
    theme.show_chart(figure, height=400, key=key, alt=scatter["title"])
