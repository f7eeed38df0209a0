"""Made-up sentences that put the same symptom inside and outside a complaint.

"It gave me a rash" and "it never gave me a rash" differ only in their frame, so they teach the
scope of negation, supposition and relief, for which the real sentences are too few.
"""

import re
import tomllib
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from random import Random

from reviewcore.training.complaint_data import LabelledSentence, parse_marked

_SLOT = re.compile(r"<(\w+)(?:\.(\w+))?>")
_ARTICLE = re.compile(r"^(?:an?|the) ")
_SHAPES = (*"yyyyynnnnnn", "ay", "ya", "an", "na", "yn", "ny", "ny", "yy", "nn", "ye", "ne", "aye")
_CONTRASTS = (" but ", ", but ", " but ", ", however ", ", although ", ", ", " - ", "; ")
_ADDITIONS = (" and ", ", and ", ", ", " and also ", ", plus ", " ")


def _choices(text: str) -> list[str]:
    return [choice.strip() for choice in text.split("|")]


class _Grammar:
    def __init__(self, random: Random) -> None:
        self.random = random
        rules = tomllib.loads(Path(__file__).with_name("grammar.toml").read_text("utf-8"))
        self.irregular = {
            v.split()[0]: v.split()[1:] for v in _choices(rules["verbs"]["irregular"])
        }
        self.fillers = {name: _choices(text) for name, text in rules["fillers"].items()}
        self.frames = {name: _choices(text) for name, text in rules["frames"].items()}
        self.phrases: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for category, slots in rules["phrases"].items():
            for slot, text in slots.items():
                self.phrases[slot] += [(category, phrase) for phrase in _choices(text)]

    def sentence(self) -> str:
        choose = self.random.choice
        shape = choose(_SHAPES)
        text = self.clause(shape[0])
        for before, part in pairwise(shape):
            contrast = (before == "y") != (part == "y") and part != "e"
            joint = ", " if part == "e" else choose(_CONTRASTS if contrast else _ADDITIONS)
            text = text.rstrip("?") + joint + self.clause(part)
        text = " ".join(text.split()).replace(" ,", ",")
        return text if text.endswith("?") else text + choose([".", ".", "", "", "!"])

    def clause(self, part: str) -> str:
        """Stated (y), not stated (n), an aside (a) or an ending (e)."""
        if part in "ae":
            return self.random.choice(self.fillers["aside" if part == "a" else "ending"])
        frame = self.random.choice(self.frames["stated" if part == "y" else "unstated"])
        return _SLOT.sub(lambda slot: self.fill(slot[1], slot[2], part == "y"), frame)

    def fill(self, slot: str, form: str | None, stated: bool) -> str:
        if slot in self.fillers:
            return self.random.choice(self.fillers[slot])
        category, phrase = self.random.choice(self.phrases["noun" if slot == "bare" else slot])
        mark, phrase = "!" * phrase.endswith("!"), phrase.removesuffix("!")
        if slot == "bare":
            phrase = _ARTICLE.sub("", phrase)
        if form == "withdrawal":
            category, mark = "dependence", ""
        elif form:
            words = phrase.split()
            verb = int(words[0] in ("almost", "nearly", "just", "auto", "dry"))
            verb -= phrase.startswith("dry out")
            words[verb] = self.inflect(words[verb], form)
            phrase = " ".join(words)
        return f"{{{category}{mark}|{phrase}}}" if stated else phrase

    def inflect(self, verb: str, form: str) -> str:
        stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
        if form == "s":
            return stem + ("es" if verb.endswith(("ch", "sh", "s", "o")) else "s")
        regular = stem.removesuffix("e") + "ed", verb.removesuffix("e") + "ing"
        return self.irregular.get(verb, regular)[form == "ing"]


def composed_sentences(count: int, seed: int) -> list[LabelledSentence]:
    grammar = _Grammar(Random(seed))
    sentences = []
    for number in range(count):
        text = grammar.sentence()
        if grammar.random.random() < 0.15:
            text = text.replace("'", "")
        sentences.append(parse_marked(text, f"composed-{number}"))
    return sentences
