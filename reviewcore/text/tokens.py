"""Tokens, and the one spelling under which each is looked up."""

import re
import unicodedata

# Accents, soft hyphens and zero-width characters stay inside their word.
_LETTER = r"[\w\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]"
TOKEN = re.compile(rf"\d+(?:[.,]\d+)+|{_LETTER}+(?:['’`´]{_LETTER}+)*|\.{{2,}}|[!?]+|[:;]-?[()]|\S")

_PLAIN = str.maketrans("’‘`´“”–—", "''''\"\"--")
_STRETCHED = re.compile(r"(\D)\1{2,}")


def normalise(token: str) -> str:
    """Lower case, with no accents, typographic quotes, invisible marks or stretched letters."""
    if not token.isascii():
        decomposed = unicodedata.normalize("NFKD", token.translate(_PLAIN))
        token = "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf"))
    return _STRETCHED.sub(r"\1\1", token.casefold())
