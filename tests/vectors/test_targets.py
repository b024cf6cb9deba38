import json

import numpy as np
import pytest

from syntactic_w2v import SyntacticWord2Vec, export_vectors
from tests.vectors.samples import keyed


def numbered(*keys):
    """The first vector is (1, 0.1), the second (2, 0.1), and so on."""
    return keyed(list(keys), [[number + 1, 0.1] for number in range(len(keys))])


@pytest.mark.parametrize(
    ("keys", "lang", "text", "found"),
    [
        ("the paris do n't Bill bill", None, "The PARIS gnus don't bill Bill", [1, 2, 0, 3, 4, 6, 5]),
        ("ırmak|NOUN inek|NOUN inek|X", "tr", "Irmak irmak İnek İNEK", [1, 0, 2, 2]),
    ],
)
def test_spacy_finds_the_words_of_a_text(tmp_path, keys, lang, text, found):
    import spacy
    from spacy.ml.staticvectors import StaticVectors
    from spacy.training.initialize import load_vectors_into_model

    export_vectors(numbered(*keys.split()), tmp_path / "v", target="spacy", lang=lang)
    doc = spacy.load(tmp_path / "v")(text)
    assert [token.vector[0] for token in doc] == found
    assert [token.has_vector for token in doc] == list(map(bool, found))

    load_vectors_into_model(trainee := spacy.blank(lang or "en"), tmp_path / "v")  # As `spacy train` does.
    trainee.vocab.vectors.from_bytes(trainee.vocab.vectors.to_bytes())
    layer = StaticVectors(nO=1).initialize(X=[trainee(text)])
    layer.set_param("W", np.float32([[1, 0]]))
    assert layer.predict([trainee(text)]).data.ravel().tolist() == found


def test_stanza_finds_words_with_spaces_and_capitals(tmp_path):
    from stanza.models.common.pretrain import Pretrain

    names = export_vectors(numbered("học sinh", "Hà Nội", "Bill", "bill"), tmp_path / "v.pt", target="stanza")
    assert names == {"học sinh": "học\xa0sinh", "Hà Nội": "hà\xa0nội"}
    pretrain = Pretrain(str(tmp_path / "v.pt"))
    rows = pretrain.vocab.map(["Học sinh", "Hà Nội", "Bill", "gnu"])
    assert pretrain.emb[rows, 0].tolist() == [1, 2, 4, 0]


def test_real_treebanks_lose_no_words(shared_data, tmp_path):
    import spacy
    from stanza.models.common.pretrain import Pretrain

    english, vietnamese = (
        shared_data / "treebanks" / name for name in ("en_ewt-ud-dev.conllu", "vi_vtb-ud-test.conllu")
    )
    words = SyntacticWord2Vec(english, vector_size=4, epochs=1).wv
    export_vectors(words, tmp_path / "en", target="spacy")
    lines = [line[9:] for line in english.read_text().splitlines() if line.startswith("# text = ")]
    found = [
        token.has_vector for token in spacy.load(tmp_path / "en")(" ".join(lines)) if token.lower_ in words
    ]
    assert np.mean(found) > 0.999

    words = SyntacticWord2Vec(vietnamese, vector_size=4, epochs=1).wv
    export_vectors(words, tmp_path / "vi.pt", target="stanza")
    pretrain = Pretrain(str(tmp_path / "vi.pt"))
    assert np.array_equal(
        pretrain.emb[pretrain.vocab.map(map(str.capitalize, words.index_to_key))], words.vectors
    )


def test_tensorboard_serves_each_label_with_its_vector(tmp_path):
    from tensorboard.plugins.base_plugin import TBContext
    from tensorboard.plugins.projector.projector_plugin import ProjectorPlugin
    from werkzeug.test import Client

    vectors = numbered("a\tb", "học sinh", " ", "c\nd", *map(str, range(1100)))
    assert export_vectors(vectors, tmp_path, target="tensorboard") == {"a\tb": "a_b", " ": "_", "c\nd": "c_d"}
    routes = ProjectorPlugin(TBContext(logdir=str(tmp_path))).get_plugin_apps()
    runs, labels, tensor = (
        Client(routes[route]).get("/?run=.&name=vectors").data for route in ("/runs", "/metadata", "/tensor")
    )
    assert json.loads(runs) == ["."]
    assert labels.decode().splitlines() == ["a_b", "học sinh", "_", "c_d", *vectors.index_to_key[4:]]
    assert tensor == vectors.vectors.tobytes()


def test_a_folder_is_replaced_only_if_it_is_such_an_export(tmp_path):
    for word in ("old", "new"):
        export_vectors(numbered(word), tmp_path / "v", target="tensorboard")
    (tmp_path / "v" / "notes.txt").touch()
    with pytest.raises(FileExistsError, match="new or empty folder"):
        export_vectors(numbered("newer"), tmp_path / "v", target="tensorboard")
    with pytest.raises(NotADirectoryError):
        export_vectors(numbered("newer"), tmp_path / "v" / "words.tsv", target="tensorboard")
    assert (tmp_path / "v" / "words.tsv").read_text() == "new\n"
    assert [path.name for path in tmp_path.iterdir()] == ["v"]
