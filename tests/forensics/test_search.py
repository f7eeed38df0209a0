import numpy as np
import pytest

from reviewcore.forensics.layout import lay_out
from reviewcore.forensics.neighbours import nearest
from reviewcore.forensics.search import SearchIndex, matching_sentences


@pytest.mark.parametrize("share", [1, 0.5, 0.02, 0.00005, 0])
def test_search_equals_exact_neighbours_under_any_filter(share):
    chance = np.random.default_rng(0)
    vectors = chance.standard_normal((90_000, 8)).astype(np.float16)
    vectors[::5] = 0
    index = SearchIndex()
    for chunk in np.split(vectors, [3, 500, 89_000]):
        index.add(chunk)
    allowed = chance.random(len(index)) < share
    exact = nearest(vectors[1:2], vectors * allowed[:, None], 10)[0][0]
    assert [hit.row for hit in index.search(vectors[1], 10, allowed)] == exact[exact >= 0].tolist()
    assert index.search(vectors[0]) == []


def test_the_matching_sentence_is_marked(analyzer):
    texts = ["We came in May. The street was so noisy that we could not sleep. Good coffee.", ""]
    for query in ("too loud at night", "noisy"):
        matches, none = matching_sentences(query, texts, analyzer.score_texts)
        assert [texts[0][m.start : m.end][:10] for m in matches] == ["The street"]
        assert none == []


def test_the_map_keeps_topics_together_and_shows_the_rows_asked_for():
    chance = np.random.default_rng(0)
    topics = np.arange(5000) % 25
    vectors = chance.standard_normal((25, 64))[topics] + chance.normal(0, 0.7, (5000, 64))
    vectors[7] = 0
    rows, points = lay_out(vectors, keep=np.array([7, 8, 4999]), limit=600)
    assert len(rows) == 600
    assert np.isin([7, 8, 4999], rows).tolist() == [False, True, True]
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(600)
    assert (topics[rows][distances.argmin(1)] == topics[rows]).mean() > 0.9


@pytest.mark.parametrize("count", [0, 1, 2, 9])
def test_a_few_identical_reviews_can_be_mapped(count):
    points = lay_out(np.ones((count, 16), np.float16)).points
    assert points.shape == (count, 2)
    assert np.isfinite(points).all()
