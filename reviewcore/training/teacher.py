"""MiniLM's review vectors, which the encoder learns to imitate."""

from collections.abc import Sequence

import numpy as np
import torch
from rich.progress import track

from reviewcore.training.hardware import CONSOLE, fast_arithmetic

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_PIECES = 256
_BATCH = 16


def teacher_vectors(texts: Sequence[str], teacher: str, device: torch.device) -> np.ndarray:
    """One unit vector a text: the mean of MiniLM's token states."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(teacher)
    model = AutoModel.from_pretrained(teacher).to(device).eval()
    if fast_arithmetic(device):
        model.bfloat16()
    pieces = tokenizer(list(texts), truncation=True, max_length=_MAX_PIECES)["input_ids"]
    order = np.argsort([len(ids) for ids in pieces], kind="stable")
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float16)
    for start in track(range(0, len(order), _BATCH), "Teacher's vectors", console=CONSOLE):
        rows = order[start : start + _BATCH]
        batch = tokenizer.pad({"input_ids": [pieces[i] for i in rows]}, return_tensors="pt")
        with torch.inference_mode():
            states = model(**batch.to(device)).last_hidden_state.float()
        total = (states * batch["attention_mask"][..., None]).sum(1)
        vectors[rows] = torch.nn.functional.normalize(total).cpu().numpy()
    return vectors
