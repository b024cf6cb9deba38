import pytest

from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.native._tables import WIDEST_VARIANT
from syntactic_w2v.native.simd import VARIANTS


@pytest.fixture(scope="session")
def treebank():
    return make_treebank(300)


@pytest.fixture(scope="session")
def texts(treebank):
    """The treebank as gensim's users hold text."""
    return [[word.form.lower() for word in sentence if word.upos != "PUNCT"] for sentence in treebank]


@pytest.fixture(scope="session")
def text_path(texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "text.txt"
    path.write_text("".join(" ".join(words) + "\n" for words in texts))
    return path


@pytest.fixture(params=range(len(VARIANTS)), ids=VARIANTS, scope="module")
def variant(request):
    if request.param > WIDEST_VARIANT:
        pytest.skip("this processor lacks these instructions")
    return request.param
