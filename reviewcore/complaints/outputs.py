"""What the network says about a sentence: one log-odds for each of these, in this order."""

from reviewcore.complaints.categories import CATEGORIES

KINDS = ("health", "product")
OUTPUTS = (*CATEGORIES, "serious", *KINDS)
SERIOUS = OUTPUTS.index("serious")
#: The outputs that also mark which tokens say so.
MARKED = SERIOUS + 1
#: The outputs of which any one makes a sentence worth listing.
LISTED = [OUTPUTS.index(name) for name in (*KINDS, "hooked")]
