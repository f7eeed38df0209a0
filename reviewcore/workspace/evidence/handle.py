"""What `Collection.evidence` gives. Each method is a function of the module that does the work."""

from reviewcore.workspace.database import Scope
from reviewcore.workspace.evidence import aspects, campaigns, copies, places, products, words


class Evidence(Scope):
    verified_copies = copies.verified_copies
    copy_groups = copies.copy_groups
    copies = copies.copies

    campaign = campaigns.campaign
    timeline = campaigns.timeline
    graph = campaigns.graph
    campaigns = campaigns.campaigns

    standings = products.standings
    outcomes = products.outcomes
    months = products.months
    product_reviews = products.product_reviews
    revision = products.revision
    profile = aspects.profile

    reviewers = aspects.reviewers
    reviewer_history = aspects.reviewer_history
    reviewer_preferences = aspects.reviewer_preferences

    places = places.places
    word_spans = words.word_spans
