"""Ready-made aspects for reviews that bring none, and the words by which each is mentioned."""

import re
from typing import NamedTuple


class Preset(NamedTuple):
    label: str
    aspects: tuple[str, ...]


PRESETS = {
    "e-liquid": Preset("E-liquid", ("flavor accuracy", "throat hit", "value", "cloud production")),
    "hotel": Preset("Hotel", ("rooms", "cleanliness", "service", "location", "value")),
    "restaurant": Preset("Restaurant", ("food", "service", "ambience", "value")),
    "product": Preset("General product", ("quality", "ease of use", "durability", "value")),
}

#: The aspects that the models know: other names for each, then the words that mention it.
KNOWN_ASPECTS = {
    "flavor": (
        "flavour, flavor accuracy, flavour accuracy",
        "flavor flavors flavour flavours flavorful taste tastes tasted tasting tasty aftertaste "
        "delicious yummy bland",
    ),
    "throat hit": (
        "throat, harshness",
        "throat harsh harshness smooth scratchy peppery cough inhale",
    ),
    "cloud production": (
        "clouds, cloud, vapor, vapour, vapor production, vapour production",
        "cloud clouds vapor vapour smoke fog plumes wispy",
    ),
    "sweetness": ("", "sweet sweetness sweeter sugary sugar sweetener"),
    "durability": (
        "lasting, longevity",
        "last lasts lasted lasting durable durability broke broken breaks died dies dead "
        "burnt stopped wore worn",
    ),
    "value": (
        "value for money, price",
        "value price prices priced pricey overpriced expensive cheap cheaper cost costs money "
        "worth bargain deal affordable $ £ €",
    ),
    "quality": (
        "build quality",
        "quality sturdy flimsy solid cheaply material materials defective built",
    ),
    "ease of use": (
        "usability",
        "easy easier easily simple difficult confusing intuitive instructions install setup "
        "assemble",
    ),
    "rooms": ("room", "room rooms bed beds suite bathroom spacious cramped shower"),
    "cleanliness": (
        "",
        "clean cleaned cleanliness spotless dirty filthy stains stained dust mold smell",
    ),
    "service": (
        "staff, staff service, customer service",
        "service staff server waiter waitress host hostess manager concierge friendly rude helpful "
        "attentive",
    ),
    "location": (
        "",
        "location located walk walking distance central neighborhood metro subway area",
    ),
    "check in": ("checkin, front desk", "check checked checkin reception desk arrival arrived"),
    "business service": ("", "business internet wifi wireless computer computers conference"),
    "food": (
        "catering",
        "food meal meals dish dishes menu delicious tasty bland cooked entree dessert",
    ),
    "ambience": (
        "ambiance, atmosphere",
        "ambience ambiance atmosphere decor vibe setting loud noisy cozy romantic music",
    ),
    "comfort": ("", "comfort comfortable uncomfortable comfy seating seats crowded"),
    "aroma": ("smell, scent", "aroma aromas smell smells nose scent"),
    "taste": ("", "taste tastes flavor flavors flavour finish aftertaste"),
    "appearance": ("look, looks", "pours pour poured color colour head lacing hazy looks"),
    "palate": ("mouthfeel", "palate mouthfeel body bodied carbonation watery creamy thin"),
}

_BY_NAME = {
    name: known
    for known, (others, _) in KNOWN_ASPECTS.items()
    for name in (known, *others.split(", "))
    if name
}


def known_aspect(name: str) -> str | None:
    """The known aspect that a file's name for it means, however it is spelt."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return _BY_NAME.get(" ".join(w for w in map(str.lower, words) if w not in ("rating", "score")))
