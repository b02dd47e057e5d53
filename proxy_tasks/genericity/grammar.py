"""What a parse says about a marked word. An item keeps it, so that models need no treebank."""

from proxy_tasks.corpora.parses import Sentence, Word

# Dependents whose very word matters: "a lion" against "the lion", "would go" against "did go".
_FUNCTION_WORDS = ("det", "aux", "cop", "mark", "case", "expl")


def describe(sentence: Sentence, head: int) -> str:
    """Such as "lemma=lion pos=NOUN Number=Sing relation=nsubj det=the governor.Tense=Past"."""
    word = sentence.word(head)
    facts = [f"lemma={word.lemma.lower()}", *_own(sentence, word)]
    if governor := sentence.parent(word):
        facts += [f"governor.{fact}" for fact in _own(sentence, governor)]
    for subject in sentence.children(word, "nsubj"):
        facts += [f"subject.{fact}" for fact in _own(sentence, subject)]
    return " ".join(dict.fromkeys("_".join(fact.split()) for fact in facts if not fact.endswith("=_")))


def _own(sentence: Sentence, word: Word) -> list[str]:
    facts = [f"pos={word.upos}", f"tag={word.xpos}", f"relation={word.relation}"]
    facts += [f"{name}={value}" for name, value in word.feats.items()]
    for child in sentence.children(word):
        facts.append(f"has={child.relation}")
        if child.relation in _FUNCTION_WORDS or child.upos == "PRON":
            facts.append(f"{child.relation}={child.form.lower()}")
    return facts
