"""Finding prepositions, possessives and multiword prepositions in a parse, by rule.

The rules and word lists were written against the training split of STREUSLE.
"""

from collections.abc import Iterator, Sequence

from proxy_tasks.corpora.parses import Sentence, Word

Expression = Sequence[Word]


def _phrases(listed: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in listed.split(","))


MULTIWORD_PREPOSITIONS = _phrases(
    """according to, across from, ahead of, all over, along with, apart from, as for, as long as,
    as opposed to, as soon as, as to, aside from, away from, because of, by means of, by way of,
    contrary to, due to, except for, for the sake of, in addition to, in back of, in between, in case of,
    in front of, in lieu of, in place of, in regard to, in search of, in spite of, in terms of,
    in the middle of, in the midst of, in the process of, inside of, instead of, just about, next to,
    nothing but, off of, on account of, on behalf of, on top of, other than, out of, outside of, owing to,
    prior to, rather than, regardless of, such as, thanks to, when it comes to, with regard to,
    with respect to, with the exception of"""
)
# These hold their object, and take a supersense as a whole.
IDIOMS = _phrases(
    """ahead of time, around the clock, around the corner, as usual, at all, at all costs, at best, at fault,
    at first, at last, at least, at most, at once, at peace, at worst, back and forth, by accident, by far,
    for free, for good, for the most part, in advance, in business, in detail, in line, in no time,
    in person, in stock, in the end, in the meantime, in time, in town, of all time, on call, on duty,
    on hold, on purpose, on the phone, on the side, on the spot, on time, out of business, out of control,
    out of date, out of the way, out of town, over the phone, over the years, up front, up to date"""
)
# Before a number these mean "roughly" or "at most".
QUANTIFIERS = _phrases("less than, more than, up to")
# Expressions that steer the discourse or join clauses have no supersense.
NOT_PREPOSITIONAL = _phrases(
    """after all, as if, as though, as well, as well as, by the way, first of all, for example, for instance,
    for sure, in fact, in general, in my opinion, in order, in other words, in short, of course,
    on the other hand, without a doubt"""
)
_PHRASES = MULTIWORD_PREPOSITIONS | IDIOMS | QUANTIFIERS | NOT_PREPOSITIONAL
_LONGEST = max(map(len, _PHRASES))

# A verb and the preposition that it cannot do without.
PREPOSITIONAL_VERBS = _phrases("care of, come across, deal with, go through, refer to, rely on, stop by")
PHRASAL_VERBS = _phrases("call back, check in, check out, come out, find out, get back, go ahead, go on")
INTRANSITIVE = _phrases(
    """aboard, about, above, across, afterward, afterwards, ago, apart, around, aside, away, back, before,
    behind, below, beneath, between, downstairs, home, in, indoors, inside, near, nearby, off, out, outdoors,
    outside, over, round, since, through, together, under, underneath, upstairs"""
)
CLAUSE_MARKERS = _phrases(
    """about, after, as, at, before, besides, between, by, despite, except, for, from, in, into, like, of, on,
    since, than, through, till, until, upon, with, without"""
)
# Nouns whose infinitive spells out their content, and does not tell what they are for.
_CONTENT_NOUNS = _phrases(
    "ability, attempt, chance, decision, desire, effort, need, offer, opportunity, plan, pleasure, right, way"
)


def find_expressions(sentence: Sentence) -> Iterator[Expression]:
    """The words of each target, in order. No two targets share a word."""
    sentence.require_parse()
    forms = [word.form.lower() for word in sentence.words]
    at = 0
    while at < len(forms):
        words = _listed_phrase(sentence, forms, at)
        if words:
            if _key(words) not in NOT_PREPOSITIONAL:
                yield words
        elif _is_target(sentence, sentence.words[at]):
            yield [sentence.words[at]]
        at += len(words) or 1


def category(sentence: Sentence, words: Expression) -> str:
    """The expression's LEXCAT in CoNLL-U-Lex, judged from the parse alone."""
    first = words[0]
    if len(words) > 1:
        holds_object = first.relation == "case" and sentence.parent(first) in words
        return "PP" if holds_object or _key(words) in IDIOMS else "P"
    if is_possessive(first):
        return "POSS" if first.relation == "case" or first.xpos == "POS" else "PRON.POSS"
    return "INF.P" if is_infinitive_marker(first) else "P"


def is_possessive(word: Word) -> bool:
    is_clitic = word.xpos == "POS" or (word.upos == "PART" and word.relation == "case")
    is_pronoun = word.upos in ("PRON", "DET") and word.deprel.endswith(":poss")
    return is_clitic or is_pronoun or word.xpos in ("PRP$", "WP$")


def is_infinitive_marker(word: Word) -> bool:
    return word.upos == "PART" and word.relation == "mark"


def lemma_of(word: Word) -> str:
    return word.base_form.lower()


def _key(words: Expression) -> tuple[str, ...]:
    return tuple(word.form.lower() for word in words)


def _listed_phrase(sentence: Sentence, forms: list[str], at: int) -> Expression:
    for end in range(min(at + _LONGEST, len(forms)), at + 1, -1):
        phrase, words = tuple(forms[at:end]), sentence.words[at:end]
        if phrase not in _PHRASES:
            continue
        is_before_amount = end < len(forms) and (
            sentence.words[end].upos in ("NUM", "SYM") or (forms[end] in ("a", "an") and phrase[1] == "than")
        )
        if phrase in QUANTIFIERS and not is_before_amount:
            continue
        # "at first" is no idiom in "at first light".
        if phrase in IDIOMS and words[-1].relation in ("det", "amod", "compound") and words[-1].head > end:
            continue
        return words
    return []


def _is_target(sentence: Sentence, word: Word) -> bool:
    head, form = sentence.parent(word), _key([word])
    if is_possessive(word):
        # In "someone's" the clitic is the target.
        return not any(map(is_possessive, sentence.children(word, "case")))
    if word.relation in ("compound", "fixed", "flat", "goeswith"):
        return False
    if is_infinitive_marker(word):
        return head is not None and _gives_purpose(sentence, head)
    if word.relation == "mark":
        is_subject_marker = head is not None and any(map(is_infinitive_marker, sentence.children(head)))
        return form in CLAUSE_MARKERS and not (form == ("for",) and is_subject_marker)
    if word.upos == "ADP":
        before = sentence.words[: word.index - 1][-1:]
        return (*map(lemma_of, before), *form) not in PREPOSITIONAL_VERBS
    if word.upos == "ADV" and form == ("as",):
        return head is not None and head.upos in ("ADJ", "ADV")
    is_phrasal = head is not None and (lemma_of(head), *form) in PHRASAL_VERBS
    return word.upos == "ADV" and form in INTRANSITIVE and not is_phrasal


def _gives_purpose(sentence: Sentence, verb: Word) -> bool:
    """Whether an infinitive says what an action or a thing is for. Other infinitives have no supersense."""
    governor = sentence.parent(verb)
    if governor is None or (lemma_of(governor),) in _CONTENT_NOUNS:
        return False
    if verb.relation == "advcl":
        return governor.upos != "ADJ" or any(
            lemma_of(child) in ("too", "enough") for child in sentence.children(governor)
        )
    return verb.relation == "acl" and governor.upos in ("NOUN", "PROPN")
