"""A word's nominal and verbal forms, by WordNet's derivational links."""

from functools import cache
from typing import Any

OTHER = {"n": "v", "v": "n"}
SINGULARS_IN_S = ("news", "means", "species", "goods")


class WordForms:
    """Words are in lower case, and a part of speech is n or v."""

    def __init__(self, wordnet: Any) -> None:
        self._wordnet = wordnet
        self._nouns = frozenset(wordnet.all_lemma_names("n"))
        self.singular, self.heads = cache(self._singular), cache(self._heads)

    def is_noun(self, word: str) -> bool:
        return word in self._nouns

    def units(self, head: str) -> set[str]:
        """The lexical units that have this among their `heads`."""
        related = {f"{word}.{OTHER[pos]}" for pos in OTHER for word in self._related(head, pos)}
        return {f"{head}.n", f"{head}.v", *related}

    def _heads(self, word: str, pos: str) -> list[str]:
        """The word, a verb's nominalizations and a noun's verbs: those that can stand as a noun."""
        forms = filter(self.is_noun, {word, *self._related(word, pos)})
        return sorted({*forms, word} if pos == "n" else forms)

    def _singular(self, plural: str) -> str:
        # WordNet has entries for some plurals, such as "years", and would give those back as they are.
        if plural in self._nouns and plural.endswith("s") and plural[:-1] in self._nouns:
            return plural if plural in SINGULARS_IN_S or plural.endswith(("ss", "ics")) else plural[:-1]
        return "man" if plural == "men" else self._wordnet.morphy(plural, "n") or plural

    def _related(self, word: str, pos: str) -> set[str]:
        return {
            other.name()
            for lemma in self._wordnet.lemmas(word, pos)
            for other in lemma.derivationally_related_forms()
            if other.synset().pos() == OTHER[pos] and other.name().isalpha() and other.name().islower()
        }
