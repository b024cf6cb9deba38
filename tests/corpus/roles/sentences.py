"""Sentences written on one line, and their roles as sets of strings."""

from syntactic_w2v.corpus.roles import semantic_roles
from tests.corpus.samples import from_conllu_bytes

UPOS = {"V": "VERB", "M": "AUX", "N": "NOUN", "P": "PRON", "W": "PRON", "J": "ADJ", "I": "ADP", "R": "ADV"}


def conllu(sentence):
    """Each word is ``form[=lemma]/Penn tag/head/relation[/enhanced]``."""
    lines = []
    for number, word in enumerate(sentence.split(), 1):
        form, tag, head, relation, enhanced = [*word.split("/"), "_"][:5]
        form, _, lemma = form.partition("=")
        upos = UPOS.get(tag[0], "X")
        lines.append(
            f"{number}\t{form}\t{lemma or form}\t{upos}\t{tag}\t_\t{head}\t{relation}\t{enhanced}\t_\n"
        )
    return "".join(lines) + "\n"


def whole_span(text):
    corpus = from_conllu_bytes([text.encode()])
    return corpus.span(0, len(corpus))


def roles_of(text, **options):
    """Strings such as ``land ARG0 pilot``."""
    span = whole_span(text)
    roles, forms = semantic_roles(span, **options), [span.strings("form")[i] for i in span.ids("form")]
    return {f"{forms[p]} {roles.names[label]} {forms[a]}" for a, p, label in zip(*roles[:3], strict=True)}


def expected(frames):
    """From ``wants ARG0 pilot ARG1 land; land ARG0 pilot``."""
    return {
        f"{predicate} {label} {argument}"
        for predicate, *rest in map(str.split, frames.split(";"))
        for label, argument in zip(rest[::2], rest[1::2], strict=True)
    }
