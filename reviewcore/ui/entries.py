"""The log's entries in an analyst's words."""

from collections.abc import Mapping
from typing import Any

from reviewcore.ui import formats
from reviewcore.ui.complaints.excerpts import label_of
from reviewcore.workspace import REASONS, Entry, Item

DECISIONS: Mapping[str, str] = {
    "keep": "Kept",
    "remove": "Removed",
    "escalate": "Escalated",
    "skip": "Skipped",
    "reopen": "Reopened",
    "overturn": "Reinstated on appeal",
    "undo": "Undone",
}
ACTIONS: Mapping[str, str] = {
    **DECISIONS,
    "import": "Imported",
    "undo_import": "Import undone",
    "edited": "Reopened after an edit",
    "restored": "Earlier version restored",
    "handoff": "Handed off",
    "audit": "Audit sample drawn",
    "policy": "Thresholds changed",
    "confirm_complaint": "Complaint confirmed",
    "dismiss_complaint": "Complaint dismissed",
    "reset_complaint": "Ruling on a complaint taken back",
    "add_category": "Category added",
    "remove_category": "Category removed",
    "merge": "Spellings merged",
    "unmerge": "Spelling unmerged",
    "rescore": "Scored again",
    "preset": "Aspects changed",
    "rename": "Collection renamed",
    "delete": "Collection deleted",
    "erase": "Reviewer erased",
    "switch_model": "Model switched",
    "switch_back": "Model switched back",
}
_POLICY_NAMES = {"base_rate": "expected fakes", "flag_at": "flag from", "unsure_at": "unsure from"}


def what(entry: Entry) -> str:
    return ACTIONS.get(entry.action) or formats.heading(entry.action)


def _policy_changes(before: Mapping[str, float], after: Mapping[str, float]) -> str:
    return ", ".join(
        f"{words} {before[name]:.1%} → {after[name]:.1%}"
        for name, words in _POLICY_NAMES.items()
        if before[name] != after[name]
    )


def _particulars(entry: Entry) -> str:
    details: Mapping[str, Any] = entry.details
    match entry.action:
        case "undo":
            return f"Takes back entry {entry.undoes}"
        case "import":
            counts = (f"{details[kind]:,} {kind}" for kind in ("new", "changed", "unchanged"))
            return f"{details['name']}: {', '.join(counts)}"
        case "policy":
            return _policy_changes(details["before"], details["after"])
        case "rename":
            return f"{details['before']} → {details['after']}"
        case "confirm_complaint" | "dismiss_complaint" | "reset_complaint":
            return f"{label_of(details['category'])}, in record {details['review']}"
        case "add_category":
            return f"{details['name']}, from {formats.count(details['examples'], 'example')}"
        case "merge":
            return f"{'; '.join(details['spellings'])} → {details['into']}"
        case "handoff":
            return handoff_counts(details["removals"], entry.count - details["removals"])
    return ", ".join(str(v) for name, v in details.items() if v and not name.endswith("_id"))


def why(entry: Entry) -> str:
    """The reason and the note, or what else there is to say about the entry."""
    reason = REASONS[entry.reason].wording if entry.reason else _particulars(entry)
    return " · ".join(part for part in (reason, entry.note and f"“{entry.note}”") if part)


def handoff_counts(removals: int, reinstatements: int) -> str:
    return (
        f"{formats.count(removals, 'removal')} and {formats.count(reinstatements, 'reinstatement')}"
    )


def account(entry: Entry) -> str:
    """What, who, when and why, in one line."""
    line = f"{what(entry)} by {entry.by}, {formats.moment(entry.at)}"
    return f"{line}. {cause}" if (cause := why(entry)) else line


def name_of(item: Item) -> str:
    if item.review.id:
        return f"review {formats.excerpt(item.review.id, 24)}"
    return f"“{formats.excerpt(item.review.text, 30)}”"
