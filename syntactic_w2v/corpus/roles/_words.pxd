from libc.stdint cimport uint8_t, uint32_t


# What the relations of Universal Dependencies and ClearNLP have in common; see categories.py.
cpdef enum Relation:
    OTHER
    FUNCTIONAL
    SUBJECT
    PASSIVE_SUBJECT
    OUTER_SUBJECT
    OBJECT
    RECIPIENT
    ATTRIBUTE
    AGENT
    OBLIQUE
    TIME
    PREPOSITION
    PREPOSITION_OBJECT
    PREPOSITION_CLAUSE
    NOUN_MODIFIER
    POSSESSOR
    ADVERB
    NEGATION
    DISCOURSE
    OPEN_COMPLEMENT
    CLOSED_COMPLEMENT
    ADVERBIAL_CLAUSE
    NOUN_CLAUSE
    RELATIVE_CLAUSE
    ATTRIBUTIVE
    CONJUNCT
    PARATAXIS
    AUXILIARY
    PASSIVE_AUXILIARY
    COPULA
    MARKER
    EXPLETIVE


# A word's traits are the union of those of its tags, features and lemma.
cpdef enum Trait:
    VERBAL = 1 << 0
    ADJECTIVAL = 1 << 1
    ADPOSITION = 1 << 2
    FINITE = 1 << 3
    INFINITIVE = 1 << 4
    GERUND = 1 << 5
    PAST_PARTICIPLE = 1 << 6
    PASSIVE = 1 << 7
    MODAL = 1 << 8
    NEGATIVE = 1 << 9
    WH = 1 << 10
    BE = 1 << 11
    TO = 1 << 12
    BY = 1 << 13
    THEME_SUBJECT = 1 << 14
    TOUGH = 1 << 15
    SEMI_AUXILIARY = 1 << 16
    SUBJECT_CONTROL = 1 << 17
    OBJECT_CONTROL = 1 << 18
    REPORTING = 1 << 19
    TAKES_INFINITIVE = 1 << 20
    DANGLING = 1 << 21
    NOMINAL = 1 << 22
    SYMBOL = 1 << 23
    HAS_ARGUMENTS = 1 << 24  # From the tree, so that untagged text has predicates too.
    SENSE = 1 << 25  # The top bits are the Label that the word gives to a modifier, times this.


cpdef enum Label:
    NO_ROLE
    ARG0
    ARG1
    ARG2
    ARGM
    ARGM_ADV
    ARGM_CAU
    ARGM_DIR
    ARGM_DIS
    ARGM_LOC
    ARGM_MNR
    ARGM_MOD
    ARGM_NEG
    ARGM_PRP
    ARGM_TMP


cdef enum:
    MOST_SHARED = 6  # Modifiers that a verb passes to a conjunct. The bound keeps the output linear.
    SEARCH_LIMIT = 16  # Dependents searched for a preposition or its object. It keeps the time linear.


cdef struct Word:
    # Set for every word. The words of a sentence are an array, so `<` on pointers means "comes before".
    Word* head
    Word* first_dependent
    Word* next_sibling
    Word* antecedent  # Of a relative pronoun.
    Word* last_predicate  # The latest to take this word, so that none takes it twice.
    uint32_t traits
    uint8_t relation
    bint surveyed
    int first_edge  # Of the enhanced graph, among those whose head is this word; -1 for none.

    # Set when its head is surveyed.
    Word* content  # The word that carries its meaning: itself, or a preposition's object.
    Label role

    # Set when it is surveyed: the first dependent of each kind, or NULL.
    Word* subject
    Word* object
    Word* recipient
    Word* complement
    Word* auxiliary
    Word* copula
    Word* marker
    Word* possessor
    Word* expletive
    Word* conjunct
    bint passive

    # Set by the rules: what the clause gets from outside itself.
    Word* below  # The next word to analyse on the way down from the root.
    Word* understood_subject  # Its own subject, if it has one.
    Word* understood_object
    Word* gap  # The noun that this relative clause modifies, if its place is in the complement.
    Word* extra  # An argument of any other kind.
    Label extra_role
    Word* shared[MOST_SHARED]
    int n_shared


cdef void survey(Word* word) noexcept nogil
cdef Label subject_role(Word* clause) noexcept nogil
cdef Label role_by_relation(Word* clause, Word* dependent, int relation) noexcept nogil
cdef bint holds_wh_word(Word* phrase) noexcept nogil


cdef inline bint has(Word* word, uint32_t traits) noexcept nogil:
    return word != NULL and word.traits & traits != 0


cdef inline Label sense(Word* word) noexcept nogil:
    return <Label>(word.traits // SENSE) if word else NO_ROLE
