"""The shipped encoder: vocabulary, sentence encoder and review vectors, kept in one folder."""

from pathlib import Path

from torch import nn

from reviewcore.encoding.encoder import SentenceEncoder
from reviewcore.encoding.meaning import Meaning
from reviewcore.encoding.weights import read_model, write_model
from reviewcore.text.vocabulary import Vocabulary


class Encoder(nn.Module):
    def __init__(
        self, vocabulary: Vocabulary, word_size: int, state_size: int, meaning_size: int
    ) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.sizes = [word_size, state_size, meaning_size]
        self.sentences = SentenceEncoder(len(vocabulary), word_size, state_size)
        self.meaning = Meaning(len(vocabulary), self.sentences.size, meaning_size)
        self.digest = ""

    def save(self, folder: Path) -> None:
        words, tags = self.vocabulary.words, self.vocabulary.tags
        write_model(folder, {"sizes": self.sizes, "words": words, "tags": tags}, self.state_dict())

    @classmethod
    def load(cls, folder: Path) -> "Encoder":
        with read_model(folder) as stored:
            vocabulary = Vocabulary(stored.config["words"], stored.config["tags"])
            encoder = cls(vocabulary, *stored.config["sizes"])
            encoder.load_state_dict(stored.tensors, assign=True)
            encoder.digest = stored.digest
            return encoder.eval()
