"""What can be told of a word from its own dependents: which is which, and the role of each."""


cdef void survey(Word* word) noexcept nogil:
    """Note the word's dependents by kind and give each its role. Called at most once for a word."""
    word.subject = word.object = word.recipient = word.complement = word.auxiliary = NULL
    word.copula = word.marker = word.possessor = word.expletive = word.conjunct = NULL
    word.passive = has(word, PASSIVE)
    cdef Word* dependent = word.first_dependent
    while dependent:
        dependent.content = content_of(dependent)
        note(word, dependent)
        dependent = dependent.next_sibling
    if has(word, PAST_PARTICIPLE) and not word.auxiliary and not word.subject:
        word.passive = True  # "a letter written in ink"

    dependent = word.first_dependent
    while dependent:
        dependent.role = role_by_relation(word, dependent, dependent.relation)
        dependent = dependent.next_sibling


cdef inline void note(Word* word, Word* dependent) noexcept nogil:
    cdef int relation = dependent.relation
    if relation in (PASSIVE_SUBJECT, PASSIVE_AUXILIARY, AGENT):
        word.passive = True
    if relation in (SUBJECT, PASSIVE_SUBJECT):
        word.subject = dependent  # Of two, the nearer.
    elif relation == OBJECT:
        keep_first(&word.object, dependent)
    elif relation == RECIPIENT:
        keep_first(&word.recipient, dependent.content)
    elif relation in (OPEN_COMPLEMENT, CLOSED_COMPLEMENT):
        keep_first(&word.complement, dependent)
    elif relation == MARKER or (relation == AUXILIARY and has(dependent, TO)):
        keep_first(&word.marker, dependent)
    elif relation in (AUXILIARY, PASSIVE_AUXILIARY):
        keep_first(&word.auxiliary, dependent)
    elif relation == COPULA:
        keep_first(&word.copula, dependent)
    elif relation == POSSESSOR:
        keep_first(&word.possessor, dependent)
    elif relation == EXPLETIVE:
        keep_first(&word.expletive, dependent)
    elif relation == CONJUNCT:
        keep_first(&word.conjunct, dependent)


cdef inline void keep_first(Word** slot, Word* word) noexcept nogil:
    if not slot[0]:
        slot[0] = word


cdef inline Word* content_of(Word* phrase) noexcept nogil:
    """ClearNLP makes a preposition the head of its phrase. The role goes to its object, as it does in UD."""
    if phrase.relation not in (PREPOSITION, AGENT, RECIPIENT):
        return phrase
    if phrase.relation != PREPOSITION and not has(phrase, ADPOSITION | BY | TO):
        return phrase
    cdef Word* content = phrase
    cdef Word* dependent = phrase.first_dependent
    for _ in range(<int>SEARCH_LIMIT):
        if not dependent:
            break
        if dependent.relation not in (PREPOSITION, PREPOSITION_OBJECT, PREPOSITION_CLAUSE):
            dependent = dependent.next_sibling
        elif dependent.relation == PREPOSITION or has(dependent, ADPOSITION):
            content, dependent = dependent, dependent.first_dependent  # "out of the box"
        else:
            return dependent
    return content


cdef bint holds_wh_word(Word* phrase) noexcept nogil:
    """Whether the phrase is like "whose plane" or "some of which"."""
    cdef Word* dependent = phrase.first_dependent
    while dependent:
        if dependent.relation in (POSSESSOR, NOUN_MODIFIER, PREPOSITION) and has(content_of(dependent), WH):
            return True
        dependent = dependent.next_sibling
    return False


cdef Label subject_role(Word* clause) noexcept nogil:
    if clause.passive:
        return ARG2 if clause.object else ARG1  # "She was given a plane."
    if not has(clause, VERBAL) and (clause.copula or has(clause, ADJECTIVAL | NOMINAL)):
        return ARG1
    return ARG1 if has(clause, THEME_SUBJECT) and not clause.object else ARG0


cdef Label role_by_relation(Word* clause, Word* dependent, int relation) noexcept nogil:
    """The role in `clause` of a word that has this relation to it."""
    if relation in (SUBJECT, PASSIVE_SUBJECT):
        return subject_role(clause)
    if relation in (OBJECT, OUTER_SUBJECT):
        return ARG1
    if relation == RECIPIENT:
        return ARG2
    if relation == AGENT:
        return ARG0
    if relation == ATTRIBUTE:
        return ARG1 if clause.expletive and not clause.subject else ARG2  # "There is a river."
    if relation == OPEN_COMPLEMENT:
        if clause.passive or has(clause, OBJECT_CONTROL | THEME_SUBJECT | ADJECTIVAL):
            return ARG2  # Its controller is ARG1.
    if relation in (OPEN_COMPLEMENT, CLOSED_COMPLEMENT):
        return ARG2 if clause.object or (clause.subject and subject_role(clause) == ARG1) else ARG1
    if relation == TIME:
        return ARGM_TMP
    if relation in (OBLIQUE, PREPOSITION) or (relation == NOUN_MODIFIER and has(clause, VERBAL)):
        return oblique_role(clause, dependent)
    if relation == ADVERBIAL_CLAUSE:
        return adverbial_clause_role(dependent)
    if relation == NEGATION or (relation == ADVERB and has(dependent, NEGATIVE)):
        return ARGM_NEG
    if relation == ADVERB or (relation == MARKER and has(dependent, WH) and sense(dependent)):
        return sense(dependent) or ARGM_ADV
    if relation == DISCOURSE and not has(dependent, SYMBOL):
        return ARGM_DIS
    if relation == AUXILIARY and has(dependent, MODAL):
        return ARGM_MOD
    if relation == PARATAXIS and has(clause, REPORTING) and dependent < clause and not clause.complement:
        return ARG1  # "It has landed," she said.
    return NO_ROLE


cdef Label oblique_role(Word* clause, Word* phrase) noexcept nogil:
    cdef Word* noun = content_of(phrase)
    cdef Word* preposition = phrase if noun != phrase else marker_of(phrase)
    if sense(noun) == ARGM_TMP:
        return ARGM_TMP
    if clause.passive and has(preposition, BY) and not has(noun, GERUND):
        return ARG0
    return sense(preposition) or ARGM


cdef Label adverbial_clause_role(Word* clause) noexcept nogil:
    cdef Word* marker = marker_of(clause)
    if has(marker, TO):
        return ARGM_PRP
    return sense(marker) if sense(marker) in (ARGM_TMP, ARGM_CAU, ARGM_MNR) else ARGM_ADV


cdef Word* marker_of(Word* phrase) noexcept nogil:
    """The preposition, conjunction or "to" that introduces the phrase."""
    cdef Word* dependent = phrase.first_dependent
    for _ in range(<int>SEARCH_LIMIT):
        if not dependent or dependent.relation == MARKER:
            return dependent
        if dependent.relation in (AUXILIARY, ADVERB) and has(dependent, TO | WH):
            return dependent
        dependent = dependent.next_sibling
    return NULL
