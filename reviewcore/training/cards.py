"""Each model's card, written beside its weights by the run that measured them."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reviewcore.training.corpora import CORPORA
from reviewcore.training.evaluation.tables import markdown, table

_TERMS = (
    "Corpora marked NC forbid commercial use, and those that state no licence grant no rights. "
    "Whether such terms reach a model trained on the text is unsettled, so treat these weights "
    "as for research and other non-commercial use. For anything else, get the owners' permission "
    "or run `reviewcore train` on corpora that you have the rights to. The weights hold a list of "
    "words and numbers, and no review."
)

ENCODER = {
    "about": "Reads each sentence once, for all the other models. CBOW word vectors feed a "
    "unidirectional and a bidirectional GRU, trained first as a skip-thought model with two "
    "decoders, then taught star ratings, aspect scores, which product a review is about, and "
    "the vectors of all-MiniLM-L6-v2 (Apache 2.0). Parts of speech come from Brill's lexicon, as "
    "TextBlob (MIT) carries it. A review's vector joins its subject and its predicted stars.",
    "limits": "English only. It is far smaller than the original skip-thought encoder, and knows "
    "only the words of its corpora: rare names and technical terms all look alike to it. Vectors "
    "from different versions cannot be compared.",
}
RATING = {
    "about": "Gives the stars and aspect scores that a text suggests. For a collection, Jin et "
    "al.'s joint model of text, aspects and reviewer preferences is then fitted on the spot and "
    "cross-fitted, so that no review's rating predicts itself. The same model imputes missing "
    "aspects, with 80% intervals.",
    "limits": "It is weakest on short texts, on sarcasm, and where stars contradict the words. No "
    "corpus rates throat hit, cloud production, quality, ease of use or durability: until a file "
    "brings ratings for them, they are read from the sentences that mention them, and otherwise "
    "follow the overall rating. Flavor accuracy is estimated as flavor, and value is learnt from "
    "hotels.",
}
DECEPTION = {
    "about": "Ren & Zhang's integrated detector: a sentence CNN, bidirectional gated recurrence "
    "and attention, joined with words, word pairs, parts of speech and open word classes (in "
    "place of LIWC). It also reads the skip-thought vectors. It has one output for hired and "
    "inside writers and three for styles of machine writing. It never sees letter case, names or "
    "closing punctuation. Beside the corpora it learns from made-up reviews that a language model "
    "wrote for this project. Calibration and thresholds come from four-fold cross-validation on "
    "training rows, and assume that seven fakes in ten are by hired writers.",
    "limits": "A flag is a reason to look, never proof. Hired fakes are known only from hotels, "
    "restaurants and doctors, and are mostly missed elsewhere. Most reviews by a language model "
    "unlike those in training are missed, as are most by one told to imitate a customer. "
    "Generic, gushing reviews by real customers are its usual "
    "false alarms, above all of hotels, and a source that it has not seen gets more of them. A "
    "short text shows little. A customer who had help from a chatbot or a translator may be "
    "flagged. Fairness to writers of English as a second language has not been measured.",
}


def write_card(
    folder: Path,
    card: Mapping[str, Any],
    corpora: Sequence[str],
    note: str,
    metrics: dict[str, Any],
) -> None:
    """Writes `metrics.json`, which the dashboard reads, and the same as `README.md`."""
    sources = [[name, CORPORA[name].credit, CORPORA[name].licence] for name in corpora]
    data = table("Corpora", note, ["Corpus", "Collected or labelled by", "Licence"], sources)
    metrics = metrics | {
        "about": card["about"],
        "limits": card["limits"],
        "data": data,
        "terms": _TERMS,
    }
    (folder / "metrics.json").write_text(json.dumps(metrics), encoding="utf-8")
    parts = [
        f"# The {folder.name} model",
        card["about"],
        "## Limits",
        card["limits"],
        "## Measured",
        "Written by `reviewcore train`, from test rows that no model learnt from.",
        *(markdown(shown) for shown in metrics["tables"] if shown["rows"]),
        "## Data and licences",
        markdown(data) if sources else note,
        _TERMS,
    ]
    wrapped = (part if part.startswith("#") else textwrap.fill(part, 100) for part in parts)
    (folder / "README.md").write_text("\n\n".join(wrapped) + "\n", encoding="utf-8")
