"""Each construction gives the same roles from a UD tree and from a ClearNLP tree."""

import pytest

from tests.corpus.roles.sentences import conllu, expected, roles_of

# The roles, the UD tree, and the ClearNLP tree where it differs by more than the names in CLEARNLP.
CONSTRUCTIONS = {
    "prepositional phrases": (
        "landed ARG0 she ARGM-LOC Paris ARGM-TMP 1927",
        "she/PRP/2/nsubj landed/VBD/0/root in/IN/4/case Paris/NNP/2/obl in/IN/6/case 1927/CD/2/obl",
        "she/PRP/2/nsubj landed/VBD/0/ROOT in/IN/2/prep Paris/NNP/3/pobj in/IN/2/prep 1927/CD/5/pobj",
    ),
    "recipient": (
        "gave ARG0 she ARG2 him ARG1 fuel",
        "she/PRP/2/nsubj gave/VBD/0/root him/PRP/2/iobj fuel/NN/2/obj",
    ),
    "recipient with to": (
        "gave ARG0 she ARG2 him ARG1 fuel",
        "she/PRP/2/nsubj gave/VBD/0/root fuel/NN/2/obj to/IN/5/case him/PRP/2/obl",
        "she/PRP/2/nsubj gave/VBD/0/root fuel/NN/2/dobj to/IN/2/dative him/PRP/4/pobj",
    ),
    "passive": (
        "flown ARG1 planes ARG0 pilots",
        "planes/NNS/3/nsubj:pass are/VBP/3/aux:pass flown/VBN/0/root by/IN/5/case pilots/NNS/3/obl",
        "planes/NNS/3/nsubjpass are/VBP/3/auxpass flown/VBN/0/root by/IN/3/agent pilots/NNS/4/pobj",
    ),
    "perfect is not passive": (
        "flown ARG0 she",
        "she/PRP/3/nsubj has/VBZ/3/aux flown/VBN/0/root",
    ),
    "chain of subject control": (
        "wants ARG0 she ARG1 try; try ARG0 she ARG1 land; land ARG0 she",
        "she/PRP/2/nsubj wants/VBZ/0/root to/TO/4/mark try/VB/2/xcomp to/TO/6/mark land/VB/4/xcomp",
    ),
    "object control": (
        "asked ARG0 she ARG1 him ARG2 land; land ARG0 him",
        "she/PRP/2/nsubj asked=ask/VBD/0/root him/PRP/2/obj to/TO/5/mark land/VB/2/xcomp",
    ),
    "promise": (
        "promised ARG0 she ARG1 him ARG2 land; land ARG0 she",
        "she/PRP/2/nsubj promised=promise/VBD/0/root him/PRP/2/obj to/TO/5/mark land/VB/2/xcomp",
    ),
    "raising into a passive": (
        "seems ARG1 it ARG2 built; built ARG1 it",
        "it/PRP/2/nsubj seems=seem/VBZ/0/root to/TO/5/mark be/VB/5/aux:pass built/VBN/2/xcomp",
    ),
    "semi-auxiliary": (
        "land ARG0 she",
        "she/PRP/2/nsubj has=have/VBZ/0/root to/TO/4/mark land/VB/2/xcomp",
    ),
    "tough movement": (
        "is ARG1 it ARG2 easy; easy ARG1 it ARG2 fly; fly ARG1 it",
        "it/PRP/3/nsubj is=be/VBZ/3/cop easy/JJ/0/root to/TO/5/mark fly/VB/3/xcomp",
        "it/PRP/2/nsubj is=be/VBZ/0/root easy/JJ/2/acomp to/TO/5/aux fly/VB/3/xcomp",
    ),
    "conjuncts share subject, modal and negation": (
        "eat ARG0 she ARGM-MOD can ARGM-NEG not; drink ARG0 she ARGM-MOD can ARGM-NEG not;"
        "sleep ARG0 she ARGM-MOD can ARGM-NEG not",
        "she/PRP/4/nsubj can/MD/4/aux not/RB/4/advmod eat/VB/0/root drink/VB/4/conj or/CC/7/cc "
        "sleep/VB/4/conj",
        "she/PRP/4/nsubj can/MD/4/aux not/RB/4/neg eat/VB/0/root drink/VB/4/conj or/CC/5/cc sleep/VB/5/conj",
    ),
    "conjuncts share an object": (
        "buys ARG0 she ARG1 planes; sells ARG0 she ARG1 planes",
        "she/PRP/2/nsubj buys/VBZ/0/root and/CC/4/cc sells/VBZ/2/conj planes/NNS/2/obj",
        "she/PRP/2/nsubj buys/VBZ/0/root and/CC/2/cc sells/VBZ/2/conj planes/NNS/4/dobj",
    ),
    "a conjunct with a subject shares nothing": (
        "sing ARG0 she ARGM-MOD will; dances ARG0 he",
        "she/PRP/3/nsubj will/MD/3/aux sing/VB/0/root and/CC/6/cc he/PRP/6/nsubj dances/VBZ/3/conj",
    ),
    "relative pronoun, passed on by control": (
        "tried ARG0 pilot R-ARG0 who ARG1 land; land ARG0 pilot R-ARG0 who",
        "pilot/NN/0/root who/WP/3/nsubj tried/VBD/1/acl:relcl to/TO/5/mark land/VB/3/xcomp",
    ),
    "relative clause without a pronoun": (
        "flew ARG0 she ARG1 plane",
        "plane/NN/0/root she/PRP/3/nsubj flew/VBD/1/acl:relcl",
    ),
    "gap in the complement": (
        "wants ARG0 she ARG1 fly; fly ARG0 she ARG1 plane",
        "plane/NN/0/root she/PRP/3/nsubj wants/VBZ/1/acl:relcl to/TO/5/mark fly/VB/3/xcomp",
    ),
    "gap that controls the complement": (
        "asked ARG0 I ARG1 pilot ARG2 land; land ARG0 pilot",
        "pilot/NN/0/root I/PRP/3/nsubj asked=ask/VBD/1/acl:relcl to/TO/5/mark land/VB/3/xcomp",
    ),
    "relative pronoun after a preposition": (
        "sat R-ARGM-LOC which ARGM-LOC plane ARG0 she",
        "plane/NN/0/root in/IN/3/case which/WDT/5/obl she/PRP/5/nsubj sat/VBD/1/acl:relcl",
        "plane/NN/0/root in/IN/5/prep which/WDT/2/pobj she/PRP/5/nsubj sat/VBD/1/relcl",
    ),
    "whose": (
        "crashed ARG0 plane",
        "pilot/NN/0/root whose/WP$/3/nmod:poss plane/NN/4/nsubj crashed/VBD/1/acl:relcl",
    ),
    "present participle": (
        "carrying ARG0 plane ARG1 mail",
        "plane/NN/0/root carrying/VBG/1/acl mail/NN/2/obj",
    ),
    "past participle": (
        "built ARG1 plane ARGM-LOC here",
        "plane/NN/0/root built/VBN/1/acl here/RB/2/advmod",
    ),
    "infinitive with a gap": (
        "needs ARG0 she ARG1 planes; fly ARG0 she ARG1 planes",
        "she/PRP/2/nsubj needs/VBZ/0/root planes/NNS/2/obj to/TO/5/mark fly/VB/3/acl",
    ),
    "infinitive that gives a noun's content": (
        "land ARG0 her",
        "her/PRP$/2/nmod:poss decision/NN/0/root to/TO/4/mark land/VB/2/acl",
    ),
    "purpose": (
        "landed ARG0 she ARGM-PRP refuel; refuel ARG0 she",
        "she/PRP/2/nsubj landed/VBD/0/root to/TO/4/mark refuel/VB/2/advcl",
    ),
    "gerund after a preposition": (
        "waved ARG0 she ARGM-TMP leaving; leaving ARG0 she",
        "she/PRP/2/nsubj waved/VBD/0/root before/IN/4/mark leaving/VBG/2/advcl",
        "she/PRP/2/nsubj waved/VBD/0/root before/IN/2/prep leaving/VBG/3/pcomp",
    ),
    "copula": (
        "is ARG1 she ARG2 pilot ARGM-NEG not; pilot ARG1 she",
        "she/PRP/5/nsubj is=be/VBZ/5/cop not/RB/5/advmod a/DT/5/det pilot/NN/0/root",
        "she/PRP/2/nsubj is=be/VBZ/0/root not/RB/2/neg a/DT/5/det pilot/NN/2/attr",
    ),
    "conjoined adjectives": (
        "is ARG1 she ARG2 young; young ARG1 she; brave ARG1 she",
        "she/PRP/3/nsubj is=be/VBZ/3/cop young/JJ/0/root and/CC/5/cc brave/JJ/3/conj",
        "she/PRP/2/nsubj is=be/VBZ/0/root young/JJ/2/acomp and/CC/3/cc brave/JJ/3/conj",
    ),
    "existential": (
        "are ARG1 planes",
        "there/EX/2/expl are=be/VBP/0/root planes/NNS/2/nsubj",
        "there/EX/2/expl are=be/VBP/0/root planes/NNS/2/attr",
    ),
    "reporting clause": (
        "landed ARG0 it; said ARG0 she ARG1 landed",
        "it/PRP/2/nsubj landed/VBD/0/root she/PRP/4/nsubj said=say/VBD/2/parataxis",
    ),
}
CLEARNLP = {
    "/obj": "/dobj",
    "/iobj": "/dative",
    "/acl:relcl": "/relcl",
    "/nmod:poss": "/poss",
    "/aux:pass": "/auxpass",
    "/mark": "/aux",
    "/root": "/ROOT",
}


@pytest.mark.parametrize("name", CONSTRUCTIONS)
def test_in_universal_dependencies(name):
    roles, tree, *_ = CONSTRUCTIONS[name]
    assert roles_of(conllu(tree)) == expected(roles)


@pytest.mark.parametrize("name", CONSTRUCTIONS)
def test_in_clearnlp(name):
    roles, tree, *own_tree = CONSTRUCTIONS[name]
    for relation, renamed in CLEARNLP.items():
        tree = tree.replace(relation, renamed)
    assert roles_of(conllu(own_tree[0] if own_tree else tree)) == expected(roles)


def test_the_worked_sentence_needs_no_penn_tags(worked_path):
    assert roles_of(worked_path.read_text()) == expected(
        "wants ARG0 pilot ARG1 land; land ARG0 pilot ARG1 plane ARGM-LOC river ARGM-TMP today"
    )


def test_relations_alone_are_enough():
    rows = [("she", 2, "nsubj"), ("wants", 0, "root"), ("to", 4, "mark"), ("land", 2, "xcomp")]
    text = "".join(
        f"{n}\t{form}\t_\t_\t_\t_\t{head}\t{rel}\t_\t_\n" for n, (form, head, rel) in enumerate(rows, 1)
    )
    assert roles_of(text) == expected("wants ARG0 she ARG1 land; land ARG0 she")


def test_features_stand_in_for_english_words():
    text = (
        "1\tBuch\tBuch\tNOUN\t_\t_\t0\troot\t_\t_\n"
        "2\tdas\tder\tPRON\t_\tCase=Acc|PronType=Dem,Rel\t5\tobj\t_\t_\n"
        "3\tsie\tsie\tPRON\t_\t_\t5\tnsubj\t_\t_\n"
        "4\tnicht\tnicht\tPART\t_\tPolarity=Neg\t5\tadvmod\t_\t_\n"
        "5\tliest\tlesen\tVERB\t_\tVerbForm=Fin\t1\tacl\t_\t_\n"
    )
    assert roles_of(text) == expected("liest ARG1 Buch R-ARG1 das ARG0 sie ARGM-NEG nicht")


def test_the_outer_subject_belongs_to_the_copula():
    tree = "plan/NN/4/nsubj:outer is=be/VBZ/4/cop to/TO/4/mark sell/VB/0/root it/PRP/4/obj"
    assert roles_of(conllu(tree)) == expected("is ARG1 plan ARG2 sell; sell ARG1 it")
