"""A small probabilistic grammar of English, whose sentences are Universal Dependencies trees."""

import random
from collections.abc import Sequence
from typing import TypeVar

from . import lexicon as lex
from .lexicon import WordForm

T = TypeVar("T")


class Tree:
    """A word, its relation to its head, and its dependents on each side in the order of the text."""

    __slots__ = ("after", "before", "relation", "word")

    def __init__(self, word: WordForm, relation: str) -> None:
        self.word = word
        self.relation = relation
        self.before: list[Tree] = []
        self.after: list[Tree] = []


class Grammar:
    """Draws sentences about the current `topic`."""

    def __init__(self, seed: int) -> None:
        # random() is the one method whose stream Python keeps the same from release to release.
        self._random = random.Random(seed).random
        self._gender: str | None = None  # Of the latest subject, for the pronouns that refer to it.
        self._clauses = [
            *[self._active] * 10,
            *[self._passive, self._control, self._journey, self._journey] * 2,
            *[self._giving, self._report, self._copular, self._capital],
        ]
        self.change_topic()

    def change_topic(self) -> None:
        self.topic = self._pick(lex.TOPICS)

    def sentence(self) -> Tree:
        root = self._pick(self._clauses)("root")
        if root.word.upos == "VERB" and self._chance(0.1):
            root.after.append(self._subordinate())
        root.after.append(Tree(lex.PERIOD, "punct"))
        return root

    def _pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._random() * len(choices))]

    def _chance(self, probability: float) -> bool:
        return self._random() < probability

    # Noun phrases

    def _noun_phrase(
        self,
        function: str,
        relation: str,
        preposition: WordForm | None = None,
        topic: lex.Topic | None = None,
    ) -> Tree:
        noun, plural = self._pick((topic or self.topic).nouns[function]), self._chance(0.25)
        phrase = Tree(noun.plural if plural else noun.singular, relation)
        if preposition:
            phrase.before.append(Tree(preposition, "case"))
        if relation.startswith("nsubj"):
            self._gender = None if plural else noun.gender
        if function == "thing" and self._gender:
            phrase.before.append(Tree(lex.POSSESSIVES[self._gender], "nmod:poss"))
        elif self._chance(0.7):
            phrase.before.append(Tree(lex.THE, "det"))
        else:
            phrase.before.append(Tree(self._pick(lex.NUMBERS), "nummod") if plural else Tree(lex.A, "det"))
        if self._chance(0.3):
            phrase.before.append(Tree(self._pick(lex.ADJECTIVES[function]), "amod"))
        return phrase

    def _subject(self) -> Tree:
        """A person, at times with a relative clause or a second person."""
        subject = self._noun_phrase("person", "nsubj")
        if self._chance(0.06):
            clause = self._verb_phrase(subject, "acl:relcl")
            clause.before.insert(0, Tree(lex.WHO, "nsubj"))
            subject.after.append(clause)
        elif self._chance(0.06):
            second = self._noun_phrase("person", "conj", topic=self._pick(lex.TOPICS))
            second.before.insert(0, Tree(lex.AND, "cc"))
            subject.after.append(second)
            self._gender = None
        return subject

    def _name(self, name: WordForm, relation: str, preposition: WordForm) -> Tree:
        phrase = Tree(name, relation)
        phrase.before.append(Tree(preposition, "case"))
        return phrase

    # Verb phrases

    def _inflect(self, verb: lex.Verb, subject: Tree | None, relation: str) -> Tree:
        """The verb with its auxiliaries, agreeing with `subject`; with none, an infinitive."""
        if subject is None:
            phrase = Tree(verb.base, relation)
            phrase.before.append(Tree(lex.INFINITIVE_TO, "mark"))
            return phrase
        tense, phrase = self._random(), Tree(verb.past, relation)
        if tense < 0.25:
            phrase.word = verb.present if _is_plural(subject) else verb.third_person
        elif tense < 0.45:
            phrase.word = verb.gerund
            phrase.before.append(Tree(lex.IS[_is_plural(subject)], "aux"))
        elif tense < 0.55:
            phrase.word = verb.base
            phrase.before.append(Tree(self._pick(lex.MODALS), "aux"))
        if phrase.before and self._chance(0.15):
            phrase.before.append(Tree(lex.NOT, "advmod"))
        elif self._chance(0.08):
            phrase.before.append(Tree(self._pick(lex.ADVERBS), "advmod"))
        return phrase

    def _transitive(self) -> tuple[lex.Verb, str]:
        """A verb, and the function of its object."""
        function = self._pick(["thing"] * 6 + ["person", "place", "event"])
        return self._pick(lex.TRANSITIVE_VERBS[function]), function

    def _verb_phrase(self, subject: Tree | None, relation: str) -> Tree:
        if self._chance(0.12):
            return self._inflect(self._pick(lex.INTRANSITIVE_VERBS), subject, relation)
        verb, function = self._transitive()
        phrase = self._inflect(verb, subject, relation)
        phrase.after.append(self._noun_phrase(function, "obj"))
        return phrase

    def _with_setting(self, verb: Tree) -> Tree:
        """Add where and when."""
        for function, probability in ("place", 0.75), ("event", 0.65):
            if self._chance(probability):
                verb.after.append(self._noun_phrase(function, "obl", self._pick(lex.PREPOSITIONS[function])))
        if verb.word.xpos == "VBD" and self._chance(0.05):
            verb.after.append(Tree(self._pick(lex.DAYS), "obl:tmod"))
        return verb

    # Clauses

    def _active(self, relation: str) -> Tree:
        subject = self._subject()
        verb = self._with_setting(self._verb_phrase(subject, relation))
        if self._chance(0.3):
            # The topic's own verb comes only here, where it is the head of no person, place or event.
            second = self._inflect(self.topic.verb, subject, "conj")
            second.after.append(self._noun_phrase("thing", "obj"))
            second.before.insert(0, Tree(lex.AND, "cc"))
            verb.after.append(second)
        verb.before.insert(0, subject)
        return verb

    def _passive(self, relation: str) -> Tree:
        verb, function = self._transitive()
        subject, clause = self._noun_phrase(function, "nsubj:pass"), Tree(verb.participle, relation)
        clause.before += [subject, Tree(lex.WAS[_is_plural(subject)], "aux:pass")]
        if self._chance(0.7):
            clause.after.append(self._noun_phrase("person", "obl:agent", lex.BY))
        return self._with_setting(clause)

    def _control(self, relation: str) -> Tree:
        subject, by_object = self._subject(), self._chance(0.3)
        verbs = lex.OBJECT_CONTROL_VERBS if by_object else lex.SUBJECT_CONTROL_VERBS
        clause = self._inflect(self._pick(verbs), subject, relation)
        clause.before.insert(0, subject)
        if by_object:
            clause.after.append(self._noun_phrase("person", "obj"))
        clause.after.append(self._with_setting(self._verb_phrase(None, "xcomp")))
        return clause

    def _giving(self, relation: str) -> Tree:
        subject = self._subject()
        clause = self._inflect(self._pick(lex.GIVING_VERBS), subject, relation)
        clause.before.insert(0, subject)
        clause.after += [self._noun_phrase("person", "iobj"), self._noun_phrase("thing", "obj")]
        return self._with_setting(clause)

    def _report(self, relation: str) -> Tree:
        subject = self._subject()
        clause = self._inflect(self._pick(lex.SAYING_VERBS), subject, relation)
        clause.before.insert(0, subject)
        content = self._pick([self._active, self._passive, self._copular])("ccomp")
        content.before.insert(0, Tree(lex.THAT, "mark"))
        clause.after.append(content)
        return clause

    def _copular(self, relation: str) -> Tree:
        function = self._pick(lex.FUNCTIONS)
        subject = self._noun_phrase(function, "nsubj")
        clause = Tree(self._pick(lex.ADJECTIVES[function]), relation)
        clause.before += [subject, Tree(self._pick([lex.IS, lex.WAS])[_is_plural(subject)], "cop")]
        return self._with_setting(clause)

    def _journey(self, relation: str) -> Tree:
        """Such as "The French chef returned to Paris in France"."""
        country, subject = self._pick(lex.COUNTRIES), self._noun_phrase("person", "nsubj")
        subject.before.append(Tree(country.adjective, "amod"))
        clause = self._inflect(self._pick(lex.MOTION_VERBS), subject, relation)
        clause.before.insert(0, subject)
        goal = self._name(country.capital, "obl", self._pick([lex.TO, lex.FROM]))
        if self._chance(0.5):
            goal.after.append(self._name(country.name, "nmod", lex.IN))
        clause.after.append(goal)
        return clause

    def _capital(self, relation: str) -> Tree:
        country, clause = self._pick(lex.COUNTRIES), Tree(lex.CAPITAL, relation)
        clause.before += [Tree(country.capital, "nsubj"), Tree(lex.IS[False], "cop"), Tree(lex.THE, "det")]
        clause.after.append(self._name(country.name, "nmod", lex.OF))
        return clause

    def _subordinate(self) -> Tree:
        subject = Tree(lex.PRONOUNS[self._gender], "nsubj") if self._gender else self._subject()
        clause = self._verb_phrase(subject, "advcl")
        clause.before[:0] = [Tree(lex.COMMA, "punct"), Tree(self._pick(lex.SUBORDINATORS), "mark"), subject]
        return clause


def _is_plural(subject: Tree) -> bool:
    return subject.word.xpos == "NNS" or any(dependent.relation == "conj" for dependent in subject.after)
