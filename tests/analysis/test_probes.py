import json
import zlib

import numpy as np
import pytest
from click.testing import CliRunner
from gensim.models import KeyedVectors
from sklearn.linear_model import RidgeClassifier

from syntactic_w2v import PPMI, Corpus, SyntacticWord2Vec, evaluate_probes
from syntactic_w2v.analysis.probes import Probes
from syntactic_w2v.cli import main
from syntactic_w2v.datasets import make_treebank


def one_word_sentences(path, rows):
    """Each row is a form, a tag, features and a relation."""
    path.write_text("".join(f"1\t{f}\t_\t{u}\t_\t{x}\t0\t{r}\t_\t_\n\n" for f, u, x, r in rows), "utf-8")
    return path


def keyed(words, matrix):
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(words, matrix)
    return vectors


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    """300 words, of which a third are verbs. Half of the nouns are plural."""
    rows = [
        (f"w{n}", "NOUN", f"Number={'Plur' if n % 2 else 'Sing'}", "obj")
        if n % 3
        else (f"w{n}", "VERB", "_", "root")
        for n in range(300)
    ]
    return one_word_sentences(tmp_path_factory.mktemp("probes") / "lexicon.conllu", rows), rows


def test_a_type_has_its_commonest_label_without_case_subtypes_or_punctuation(tmp_path):
    rows = [
        ("Saw", "VERB", "Tense=Past", "acl:relcl"),
        ("saw", "VERB", "Tense=Past", "acl"),
        ("saw", "NOUN", "_", "obj"),
    ]
    rows += [("is", "AUX", "Tense=Pres", "cop"), (".", "PUNCT", "_", "punct")]
    probes = Probes.of(Corpus.from_conllu(one_word_sentences(tmp_path / "t.conllu", rows)))
    assert probes.words == ["saw", "is"]
    assert probes.labels == {"upos": ["VERB", "AUX"], "Tense": ["Past", "Pres"], "deprel": ["acl", "cop"]}


def test_vectors_that_hold_the_tag_alone_score_on_it_alone(lexicon):
    path, rows = lexicon
    matrix = np.random.default_rng(0).normal(0, 0.1, (300, 5))
    matrix[:, 0] += [1 if row[1] == "VERB" else -1 for row in rows]
    tasks = evaluate_probes(keyed([row[0] for row in rows][:240], matrix[:240]), path).tasks
    assert (tasks["upos"].accuracy, tasks["upos"].baseline) == (1, pytest.approx(2 / 3))
    assert (tasks["upos"].answerable, tasks["upos"].total, tasks["Number"].answerable) == (240, 300, 160)
    assert tasks["upos"].interval == (pytest.approx(240 / (240 + 1.96**2), abs=1e-4), 1)  # Wilson's, by hand.
    assert tasks["feats"].accuracy == tasks["Number"].accuracy < 0.62


def test_noise_that_a_classifier_could_memorise_gains_nothing(lexicon):
    path, rows = lexicon
    noise = keyed([row[0] for row in rows], np.random.default_rng(0).normal(size=(300, 400)))
    upos = evaluate_probes(noise, path).tasks["upos"]
    assert upos.interval[0] < upos.baseline


def test_the_answers_are_those_of_scikit_learns_classifier_on_the_other_folds(lexicon):
    path, rows = lexicon
    words, tags = (np.array(column) for column in list(zip(*rows, strict=True))[:2])
    matrix = np.random.default_rng(1).normal(size=(300, 8)) + 0.4 * (tags == "VERB")[:, None]
    result = evaluate_probes(keyed(list(words), matrix), path)
    inputs = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    inputs = (inputs - inputs.mean(0)) / np.sqrt(inputs.var(0).sum())
    folds, expected = np.array([zlib.crc32(word.encode()) % 5 for word in words]), {}
    for fold in range(5):
        said = (
            RidgeClassifier().fit(inputs[folds != fold], tags[folds != fold]).predict(inputs[folds == fold])
        )
        expected |= zip(words[folds == fold], said == tags[folds == fold], strict=True)
    assert dict(zip(result.words, result.correct["upos"], strict=True)) == expected
    assert 0.6 < result.tasks["upos"].accuracy < 0.9


def test_syntax_beats_a_wide_window_and_sparse_vectors_serve():
    corpus = make_treebank(3000)
    window, deps = (
        evaluate_probes(PPMI(corpus, context=context), corpus).tasks["upos"]
        for context in ("window(10)", "deps")
    )
    assert deps.accuracy > window.accuracy > window.baseline


def test_what_cannot_be_probed_says_why(lexicon):
    other = keyed(["chat"], np.ones((1, 3)))
    with pytest.raises(ValueError, match="Give a treebank"):
        evaluate_probes(other, [["a", "b"]])
    with pytest.warns(UserWarning, match="Nothing in the treebank can be scored"):
        assert evaluate_probes(other, lexicon[0]).tasks["upos"].accuracy is None


def test_the_command_gives_the_librarys_scores(tmp_path):
    corpus = make_treebank(300)
    corpus.to_conllu(tmp_path / "t.conllu")
    (model := SyntacticWord2Vec(corpus, vector_size=10, epochs=3)).save(path := str(tmp_path / "model"))
    run = CliRunner().invoke(main, ["evaluate", path, "--probes", str(tmp_path / "t.conllu"), "--json"])
    assert json.loads(run.stdout)["models"][path]["probes"] == [evaluate_probes(model, corpus).to_dict()]
