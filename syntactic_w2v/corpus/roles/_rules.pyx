"""The rules of grammar by which a clause gets arguments from outside itself.

Each rule reads only the word's dependents and its ancestors, which are analysed before it, and passes on a
bounded number of words. So time and output are linear in the length of the sentence.
"""

from ._words cimport *


cdef bint is_predicate(Word* word) noexcept nogil:
    if word.relation in (FUNCTIONAL, AUXILIARY, PASSIVE_AUXILIARY, COPULA, MARKER, PREPOSITION):
        return False
    if word.relation == ATTRIBUTIVE and not word.first_dependent:
        return False  # A bare participle is as good as an adjective: "the following day".
    if has(word, VERBAL | HAS_ARGUMENTS):
        return True
    if word.relation == CONJUNCT and has(word, ADJECTIVAL) and word.head:  # "She is young and brave."
        return has(word.head, HAS_ARGUMENTS) or word.head.relation in (OPEN_COMPLEMENT, ATTRIBUTE)
    return word.relation in (OPEN_COMPLEMENT, ATTRIBUTE)


cdef void analyse(Word* clause) noexcept nogil:
    """Apply the rules to `clause`, after those of its ancestors that still need them."""
    cdef Word* word = clause
    cdef Word* highest = NULL
    while word and not word.surveyed:
        word.surveyed = True
        word.below, highest = highest, word
        word = word.head
    while highest:
        survey(highest)
        apply_rules(highest)
        highest = highest.below


cdef void apply_rules(Word* clause) noexcept nogil:
    clause.understood_subject = clause.subject
    clause.understood_object = clause.gap = clause.extra = NULL
    clause.n_shared = 0
    cdef Word* governor = clause.head
    if governor == NULL:
        pass
    elif clause.relation == CONJUNCT:
        coordination(clause, governor)
    elif clause.relation in (OPEN_COMPLEMENT, CLOSED_COMPLEMENT, ATTRIBUTE):
        complement_clause(clause, governor)
    elif clause.relation == ADVERBIAL_CLAUSE:
        adverbial_clause(clause, governor)
    elif clause.relation == RELATIVE_CLAUSE:
        relative_clause(clause, governor)
    elif clause.relation == NOUN_CLAUSE:
        noun_clause(clause, governor)
    elif clause.relation == ATTRIBUTIVE and has(clause, VERBAL):
        understand_subject(clause, governor)  # "a badly damaged plane"
    elif clause.relation == PREPOSITION_CLAUSE and governor.head:
        gerund_after_preposition(clause, governor.head)
    elif clause.relation == PARATAXIS:
        reporting_clause(clause, governor)
    object_of_next_conjunct(clause)


cdef inline void understand_subject(Word* clause, Word* subject) noexcept nogil:
    if not clause.understood_subject and not clause.expletive:
        clause.understood_subject = subject


cdef inline bint is_finite(Word* clause) noexcept nogil:
    cdef Word* first_verb = clause.auxiliary or clause.copula or clause
    return has(first_verb, FINITE)


cdef inline bint is_infinitive(Word* clause) noexcept nogil:
    return has(clause.marker, TO) or (has(clause, INFINITIVE) and not clause.auxiliary)


# Control and raising

cdef void complement_clause(Word* clause, Word* verb) noexcept nogil:
    """The pilot wants to land; she seems to know; she asked him to land; she promised him to land."""
    if has(verb, TOUGH):
        tough_movement(clause, verb)
    elif clause.relation != CLOSED_COMPLEMENT or has(clause.marker, TO):
        understand_subject(clause, controller(verb))
    if verb.gap and verb.complement == clause:
        fill_gap(clause, verb.gap)  # "the plane that she wants to land"


cdef Word* controller(Word* verb) noexcept nogil:
    if has(verb, SUBJECT_CONTROL) or has(verb, BE):
        return verb.understood_subject
    return verb.object or verb.recipient or verb.understood_object or verb.understood_subject


cdef void tough_movement(Word* clause, Word* adjective) noexcept nogil:
    """The plane is easy to fly."""
    if has(clause.marker, TO) and not (clause.object or clause.passive):
        clause.understood_object = adjective.understood_subject


cdef void adverbial_clause(Word* clause, Word* verb) noexcept nogil:
    """She left to catch a plane; she left, waving; before leaving, she waved; she kept him from leaving."""
    if is_finite(clause) or has(clause, DANGLING):
        return
    if has(verb, TOUGH):
        tough_movement(clause, verb)
    elif has(verb, OBJECT_CONTROL) and verb < clause and follows_preposition(clause):
        understand_subject(clause, controller(verb))
    else:
        understand_subject(clause, verb.understood_subject)


cdef bint follows_preposition(Word* clause) noexcept nogil:
    """One that the verb selects, and not one of time or manner."""
    cdef Word* preposition = clause.head if clause.relation == PREPOSITION_CLAUSE else clause.marker
    return preposition and not has(preposition, TO) and sense(preposition) not in (ARGM_TMP, ARGM_MNR)


cdef void gerund_after_preposition(Word* clause, Word* governor) noexcept nogil:
    """ClearNLP's shape of "she left without waving" and of "her way of landing"."""
    if has(governor, VERBAL | ADJECTIVAL):
        adverbial_clause(clause, governor)
    else:
        understand_subject(clause, agent_of_noun(governor))


# Clauses that modify a noun

cdef void relative_clause(Word* clause, Word* noun) noexcept nogil:
    """The pilot who landed; the plane (that) she landed; the river where she landed."""
    fill_gap(clause, noun)


cdef void fill_gap(Word* clause, Word* noun) noexcept nogil:
    if bind_relative_pronoun(clause, noun):
        return
    if not clause.understood_subject and not clause.expletive:
        clause.understood_subject = noun
    elif clause.complement and gap_is_in_complement(clause):
        clause.gap = noun
    elif not clause.object and not clause.passive and not sense(noun):
        clause.understood_object = noun
    else:
        clause.extra, clause.extra_role = noun, sense(noun) or ARGM  # "the day she landed"


cdef bint gap_is_in_complement(Word* clause) noexcept nogil:
    """Not so in "the pilot I asked to land", whose verb lacks the object that it needs."""
    if has(clause, OBJECT_CONTROL) and not (clause.object or clause.recipient or clause.passive):
        return False
    return has(clause.complement, VERBAL)


cdef bint bind_relative_pronoun(Word* clause, Word* noun) noexcept nogil:
    """Whether the clause has a relative pronoun. If that is an argument, it stands for `noun`."""
    cdef Word* dependent = clause.first_dependent
    while dependent and dependent < clause:
        if dependent.role and has(dependent.content, WH):
            dependent.content.antecedent = noun
            return True
        if dependent.role and holds_wh_word(dependent.content):
            return True
        dependent = dependent.next_sibling
    return False


cdef void noun_clause(Word* clause, Word* noun) noexcept nogil:
    """A plane landing on the river; a plane to fly; her attempt to land; the idea of flying."""
    if is_finite(clause):
        if not clause.marker and not bind_relative_pronoun(clause, noun):
            understand_subject(clause, noun)  # Many treebanks give relative clauses no subtype.
    elif not clause.marker and not is_infinitive(clause):
        understand_subject(clause, noun)
    elif has(noun, TAKES_INFINITIVE) or not is_infinitive(clause):
        understand_subject(clause, agent_of_noun(noun))
    elif clause.passive or clause.copula or clause.object or clause.complement:
        understand_subject(clause, noun)  # "the first pilot to cross the sea"
    else:
        clause.understood_object = noun
        understand_subject(clause, agent_of_noun(noun))


cdef Word* agent_of_noun(Word* noun) noexcept nogil:
    """Who attempts, in "her attempt" and in "she made an attempt"."""
    if noun.possessor:
        return noun.possessor
    if noun.relation == OBJECT and noun.head:
        return noun.head.recipient or noun.head.understood_subject
    return NULL


# Coordination

cdef void coordination(Word* clause, Word* earlier) noexcept nogil:
    """Yesterday she could not take off or land: the second verb shares what stands before the first."""
    if earlier.relation == RELATIVE_CLAUSE and earlier.head:
        bind_relative_pronoun(clause, earlier.head)
    if clause.subject or clause.expletive:
        return
    clause.understood_subject = earlier.understood_subject
    if not clause.object:
        clause.understood_object = earlier.understood_object
    if clause.passive and not clause.auxiliary and earlier.auxiliary:
        clause.passive = earlier.passive  # "She has come and gone."
    if earlier.conjunct == clause:
        share_modifiers(clause, earlier)
    else:
        share_as(clause, earlier.conjunct)


cdef void share_modifiers(Word* clause, Word* earlier) noexcept nogil:
    cdef int i
    for i in range(earlier.n_shared):  # ClearNLP chains each conjunct to the one before it.
        share(clause, earlier.shared[i])
    cdef Word* dependent = earlier.first_dependent
    while dependent:
        if dependent.role and dependent != earlier.subject:
            if dependent > clause:
                if dependent.relation in (OBJECT, OPEN_COMPLEMENT, CLOSED_COMPLEMENT, OBLIQUE):
                    share(clause, dependent)  # "She buys and sells planes."
            elif dependent < earlier and precedes_both(dependent, earlier, clause):
                share(clause, dependent)
        dependent = dependent.next_sibling


cdef bint precedes_both(Word* modifier, Word* earlier, Word* clause) noexcept nogil:
    """Whether the coordinated phrases begin after `modifier`."""
    if earlier.subject and modifier < earlier.subject:
        return True
    if earlier.auxiliary:
        return not clause.auxiliary and not is_finite(clause) and modifier.role in (ARGM_MOD, ARGM_NEG)
    return not earlier.subject and modifier.relation in (DISCOURSE, ADVERBIAL_CLAUSE)


cdef void share_as(Word* clause, Word* second) noexcept nogil:
    """A third or later conjunct shares what the second does."""
    cdef int i
    if second.surveyed and second < clause:
        for i in range(second.n_shared):
            share(clause, second.shared[i])


cdef inline void share(Word* clause, Word* dependent) noexcept nogil:
    if dependent.role in (ARGM_MOD, ARGM_NEG) and (clause.auxiliary or is_finite(clause)):
        return
    if clause.n_shared < MOST_SHARED:
        clause.shared[clause.n_shared] = dependent
        clause.n_shared += 1


cdef void object_of_next_conjunct(Word* clause) noexcept nogil:
    """ClearNLP gives "planes" in "buys and sells planes" to the last verb."""
    if not clause.conjunct or clause.conjunct != clause + 2 or clause.object or clause.understood_object:
        return
    if (clause + 1).head != clause or not has(clause, VERBAL) or has(clause, THEME_SUBJECT) or clause.passive:
        return  # In UD the "and" depends on the second verb, and a shared object on the first.
    cdef Word* dependent = clause.conjunct.first_dependent
    while dependent and dependent.relation != OBJECT:
        dependent = dependent.next_sibling
    clause.understood_object = dependent


# Reported speech

cdef void reporting_clause(Word* clause, Word* report) noexcept nogil:
    """The plane, she said, had landed."""
    if has(clause, REPORTING) and clause.subject and not (clause.object or clause.complement):
        clause.extra, clause.extra_role = report, ARG1


# Copulas and semi-auxiliaries

cdef bint belongs_to_copula(Word* dependent, Word* clause) noexcept nogil:
    """In "Today she is very proud of it", "today" and "she" do; "very" and "of it" belong to "proud"."""
    if has(clause, VERBAL):
        return dependent.relation == OUTER_SUBJECT  # "The plan is to land."
    if dependent < clause.copula or dependent.relation in (SUBJECT, DISCOURSE, ADVERBIAL_CLAUSE):
        return True
    return dependent.role in (ARGM_NEG, ARGM_MOD, ARGM_TMP, ARGM_CAU)


cdef bint belongs_to_head(Word* dependent, Word* clause) noexcept nogil:
    if dependent == clause.subject:
        return True
    if clause.copula and belongs_to_copula(dependent, clause):
        return False
    return has(clause, VERBAL | ADJECTIVAL) or (has(clause, HAS_ARGUMENTS) and not clause.copula)


cdef bint is_semi_auxiliary(Word* verb) noexcept nogil:
    """The verbs of "has to land" and "is going to land" mark mood and tense, and take no arguments."""
    if not has(verb, SEMI_AUXILIARY) or verb.object or not verb.complement:
        return False
    if has(verb, THEME_SUBJECT) and not has(verb, GERUND):
        return False  # "She went to land it."
    return verb < verb.complement and verb.complement.relation == OPEN_COMPLEMENT and has(verb + 1, TO)
