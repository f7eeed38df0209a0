"""A collection's survey in plain words, for pages and the command line alike."""

from reviewcore.deception.survey import Survey

UNFAMILIAR = (
    "These reviews are unlike anything that the detector learnt from, so it may miss more fakes "
    "and flag more customers than was measured. Check a sample yourself before you trust it."
)


def estimated_share(survey: Survey) -> str:
    share = "under 1%" if survey.share < 0.01 else f"about {survey.share:.0%}"
    low, high = f"{survey.low:.0%}", f"{max(survey.high, 0.01):.0%}"
    return f"Estimated share of fakes among the assessed reviews: {share} (likely {low} to {high})."
