import pytest

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.datasets import repeats

TEXT = "Falls are common in old age and we enrolled eighty adults who each kept a diary. " * 2


def record(name, text=TEXT, title="Falls", doi=None, pmid=None):
    return Document(name, [text], article=Article(title, doi=doi, pmid=pmid))


@pytest.mark.parametrize(
    ("first", "second", "is_repeat"),
    [
        ({"pmid": "1"}, {"pmid": "1", "text": "Other.", "title": "X"}, True),
        ({"pmid": "1", "doi": "10.1/A"}, {"doi": "10.1/a", "text": "Other."}, True),
        ({"pmid": "1"}, {"text": TEXT.upper(), "title": None}, True),
        ({"doi": "10.1/a"}, {"text": f"{TEXT} More.", "title": "[Falls]."}, True),
        ({"pmid": "1"}, {"pmid": "1", "text": ""}, True),
        ({"pmid": "1", "text": ""}, {"pmid": "1"}, False),
        ({"pmid": "1"}, {"pmid": "2"}, False),
        ({"doi": "10.1/a"}, {"doi": "10.1/b"}, False),
        ({"doi": "10.1/a"}, {"doi": "10.1/a", "title": "X", "text": TEXT[::-1]}, False),
        ({"doi": "10.1/a"}, {"doi": "10.1/a", "title": "X", "text": "A poster."}, False),
        ({"text": "See the article."}, {"text": "See the article.", "title": "X"}, False),
        ({"text": "", "title": "Editorial"}, {"text": "", "title": "Editorial"}, False),
    ],
)
def test_what_is_the_same_article(first, second, is_repeat):
    index = repeats.Index()
    marked = [index.mark(record("a", **first)), index.mark(record("b", **second))]
    assert [d.article.duplicate_of for d in marked] == [None, "a" if is_repeat else None]


def test_every_copy_points_to_the_first():
    index = repeats.Index()
    marked = [index.mark(record(str(n), pmid="1")) for n in range(2 * repeats.MOST_ALIKE)]
    assert {d.article.duplicate_of for d in marked[1:]} == {"0"}
