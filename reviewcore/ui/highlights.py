"""A review's text with the sentences that moved its score."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from reviewcore.review import MAX_REVIEW_CHARACTERS, Sentence
from reviewcore.text.sentences import Span
from reviewcore.ui import formats
from reviewcore.ui.escaping import fill, join, show

#: A sentence that moves the odds by less than about 5% is shown as pointing neither way.
NEUTRAL_EFFECT = 0.05

_LEGEND = (
    '<div class="rc-legend"><span class="rc-key rc-fake">points to fake</span>'
    '<span class="rc-key rc-genuine">points to genuine</span>'
    '<span class="rc-quiet">Stronger shade, more attention. Hover for the figures.</span></div>'
)


def _direction(effect: float) -> tuple[str, str]:
    if abs(effect) < NEUTRAL_EFFECT:
        return "neutral", "Points neither way"
    factor = math.exp(abs(effect))
    times = f"{factor:.1f}" if factor < 100 else "over 100"
    if effect > 0:
        return "fake", f"Points to fake: multiplies the odds of a fake by {times}"
    return "genuine", f"Points to genuine: divides the odds of a fake by {times}"


def marked(text: str, spans: Sequence[Span], template: str) -> Markup:
    """All of `text`, with each of the sorted spans as the `{words}` of the template."""
    parts: list[str] = []
    position = 0
    for start, end in spans:
        parts += [text[position:start], fill(template, words=text[start:end])]
        position = end
    return join([*parts, text[position:]])


def highlight(text: str, sentences: Sequence[Sentence]) -> Markup:
    """All of `text`, each scored sentence shaded by attention and coloured by direction."""
    most = max((sentence.attention or 0 for sentence in sentences), default=0) or 1
    parts: list[str] = []
    position = 0
    for start, end, attention, effect in sentences:
        if attention is None or effect is None:
            continue
        direction, meaning = _direction(effect)
        mark = fill(
            '<mark class="rc-sentence rc-{direction}" style="--weight:{weight:.2f}" '
            'title="{meaning}. Gets {share} of the attention.">{sentence}</mark>',
            direction=direction,
            weight=attention / most,
            meaning=meaning,
            share=formats.percent(attention),
            sentence=text[start:end],
        )
        parts += [text[position:start], mark]
        position = end
    return join([*parts, text[position:]])


def highlighted_text(text: str, sentences: Sequence[Sentence]) -> None:
    if not text.strip():
        return
    if len(text) > MAX_REVIEW_CHARACTERS:
        text, sentences = formats.excerpt(text, 2000), ()
    show('<div class="rc-text" dir="auto">{text}</div>', text=highlight(text, sentences))
    if any(sentence.effect is not None for sentence in sentences):
        show(_LEGEND)
