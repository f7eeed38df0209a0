"""What a complaint can be about. docs/complaint-guidelines.md draws the lines between them."""

from collections.abc import Mapping
from typing import NamedTuple

from reviewcore.review import Kind


class Category(NamedTuple):
    key: str
    kind: Kind
    label: str
    description: str


_ALL = (
    Category(
        "throat",
        "health",
        "Throat and mouth",
        "A sore, dry or irritated throat, mouth, tongue, lips or gums.",
    ),
    Category(
        "breathing",
        "health",
        "Breathing and chest",
        "Coughing, wheezing, breathlessness, or pain in the chest or lungs.",
    ),
    Category(
        "headache",
        "health",
        "Headache and dizziness",
        "Headache, migraine, light-headedness, vertigo or fainting.",
    ),
    Category("seizure", "health", "Seizure", "A seizure, fit or convulsion."),
    Category(
        "nausea", "health", "Nausea", "Feeling or being sick, stomach pain, reflux or diarrhoea."
    ),
    Category(
        "heart",
        "health",
        "Heart",
        "A racing, pounding or irregular heartbeat, or raised blood pressure.",
    ),
    Category(
        "allergy",
        "health",
        "Allergy and skin",
        "An allergic reaction, rash, hives, itching, swelling or acne.",
    ),
    Category(
        "injury",
        "health",
        "Burns and injury",
        "A burn, cut, shock or other injury from the device or its liquid.",
    ),
    Category("dependence", "health", "Dependence", "Being unable to stop, cravings or withdrawal."),
    Category(
        "exposure",
        "health",
        "Child or pet exposure",
        "A child or pet swallowed, inhaled or touched the product.",
    ),
    Category(
        "other_symptom",
        "health",
        "Other symptoms",
        "Any other harm to health, such as anxiety, poor sleep, fatigue or aches.",
    ),
    Category("leak", "product", "Leaks", "Liquid leaks, spits or reaches the mouth."),
    Category(
        "fire",
        "product",
        "Overheating and fire",
        "The device overheats, fires by itself, melts, ignites or explodes.",
    ),
    Category(
        "contamination",
        "product",
        "Contamination",
        "Foreign matter, mould, spoiled liquid, or a product that was already used.",
    ),
    Category(
        "mislabelled",
        "product",
        "Wrong strength, label or counterfeit",
        "The strength, contents or amount differ from the label, or the product is fake.",
    ),
    Category(
        "malfunction",
        "product",
        "Malfunction",
        "The device is dead, stops working, will not charge or burns out early.",
    ),
    Category(
        "hooked",
        "mention",
        "Casual “hooked”",
        "“I'm hooked” said as praise, with no sign of real dependence.",
    ),
)
CATEGORIES: Mapping[str, Category] = {category.key: category for category in _ALL}
