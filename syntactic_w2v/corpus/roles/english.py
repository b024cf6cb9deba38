"""Classes of English lemmas. In other languages the rules go by relations, tags and features alone."""

from ._words import Label, Trait

TRAITS = {
    Trait.BE: "be",
    Trait.TO: "to",
    Trait.BY: "by",
    Trait.MODAL: "can could may might must ought shall should will would",
    Trait.NEGATIVE: "not n't never",
    Trait.WH: "that when where whereby which who whom whose why",
    # Without an object, their subject undergoes the event and does not cause it.
    Trait.THEME_SUBJECT: """
        appear arise arrive be become begin belong come consist continue depend die disappear emerge end exist
        fall go grow happen increase lie occur remain rise seem sit sound stand stay tend
    """,
    # Their subject controls the complement even past an object: "She promised him to land."
    Trait.SUBJECT_CONTROL: "offer promise spend strike swear threaten use vow waste",
    # They need an object, which controls the complement: "She persuaded him to land."
    Trait.OBJECT_CONTROL: """
        accuse advise allow appoint ask assign authorize beg cause challenge charge command compel convince
        discourage enable encourage force forbid get help hire inspire instruct invite keep lead let make
        motivate oblige order permit persuade pressure prevent prompt remind require send stop teach tell
        thank urge warn
    """,
    Trait.SEMI_AUXILIARY: "go have",
    # Their subject is the object of the infinitive: "The plane is easy to fly."
    Trait.TOUGH: "difficult easy expensive fun hard impossible pleasant simple tough",
    # Their participles serve as prepositions, and have no understood subject.
    Trait.DANGLING: "accord assume concern consider depend exclude include regard",
    Trait.REPORTING: """
        add admit announce answer argue ask assume believe claim conclude declare explain guess hope insist
        know mean note observe recall remark reply report say state suggest suppose tell think warn wonder
        write
    """,
    # Nouns whose infinitive gives their content, and has no gap for them: "her decision to land".
    Trait.TAKES_INFINITIVE: """
        ability agreement attempt authority capacity chance choice commitment courage decision desire duty
        effort failure freedom goal inability intent intention need obligation offer opportunity option order
        permission plan potential power pressure promise proposal refusal request responsibility right
        tendency threat urge willingness wish
    """,
}

# The label that an adverb, a preposition, a conjunction or a noun gives to its phrase.
SENSES = {
    Label.ARG2: "as into onto to",
    Label.ARGM_TMP: """
        after afterwards again ago already always before currently during eventually ever finally formerly
        frequently immediately later now often once recently since sometimes soon still then till until
        usually when whenever while yet
        afternoon century day decade evening hour minute moment month morning night period season time today
        tomorrow tonight week weekend year yesterday spring summer autumn winter
        january february march april june july august september october november december
        monday tuesday wednesday thursday friday saturday sunday
    """,
    Label.ARGM_LOC: """
        above abroad across among anywhere around at behind below beneath beside between elsewhere everywhere
        here in inside near on outside place somewhere there throughout under where within
    """,
    Label.ARGM_DIR: "along away back down forward from off out through toward towards up",
    Label.ARGM_CAU: "because due reason why",
    Label.ARGM_MNR: "badly by carefully easily hard how quickly slowly together via way well without",
    Label.ARGM_DIS: "anyway besides furthermore however indeed moreover nevertheless therefore thus",
}
