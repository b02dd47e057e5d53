"""What kind of word a possessee is, for breaking labels down as Chinnappa, Murugan and Blanco (2020) do."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Any, Literal

from proxy_tasks.corpora import wordnet

# The first that fits wins. WordNet files a car under container too, so vehicle comes before it.
CLASSES = {
    "vehicle": "vehicle.n.01",
    "container": "container.n.01",
    "device": "device.n.01 electronic_equipment.n.01",
    "covering": "covering.n.02",
    "equipment": "equipment.n.01",
    "implement": "implement.n.01",
    "furniture": "furnishing.n.02",
    "structure": "structure.n.01",
    "food": "food.n.01 food.n.02",
    "other artifact": "artifact.n.01",
    "person": "person.n.01",
    "animal": "animal.n.01",
    "plant": "plant.n.02",
    "body part": "body_part.n.01",
    "location": "location.n.01",
    "substance": "matter.n.03",
    "asset": "possession.n.02 medium_of_exchange.n.01",
    "group": "group.n.01",
    "abstraction": "abstraction.n.06",
}
NOT_NOUNS = re.compile(
    r"i|me|you|he|him|she|her|it|we|us|they|them|mine|yours|his|hers|ours|theirs|this|that|these|those"
    r"|what|which|who|all|both|some|any|none|(some|any|every|no)(thing|one|body)|[\d.,]+"
)
PLURALS = re.compile(
    r"people|children|\w*(?<!speci)(?<!abdo)(?<!\bo)(?<!\ba)(?<!\bra)(?<!regi)men|feet|teeth|geese|mice|oxen"
    r"|cattle|criteria|phenomena|cacti|skis|taxis|bikinis|menus|\w+[^siu]s"
)
SINGULARS_IN_S = ("gas", "lens", "canvas", "atlas", "news", "series", "species", "thermos", "chaos")
# The head of "a cup of tea" is the word before the first of these.
_AFTER_THE_HEAD = ("of", "for", "with", "from", "in", "on", "at", "to", "that", "which")


def grammatical_number(possessee: str) -> Literal["singular", "plural", "not a noun"]:
    """By the spelling of the head word. WordNet adds irregular plurals and knows which words are no nouns."""
    words = _up_to_head(possessee)
    if not words or NOT_NOUNS.fullmatch(head := words[-1]):
        return "not a noun"
    if head in SINGULARS_IN_S:
        return "singular"
    if (lexicon := wordnet.load()) and lexicon.synsets(head):
        senses = lexicon.synsets(head, "n")
        if not senses:
            return "not a noun"
        if not any(head in map(str.lower, sense.lemma_names()) for sense in senses):
            return "plural"
    return "plural" if PLURALS.fullmatch(head) else "singular"


def wordnet_class(possessee: str) -> str | None:
    """The class of the noun's likeliest sense; None without WordNet, or if it lacks the word."""
    lexicon, words = wordnet.load(), _up_to_head(possessee)
    if lexicon is None or not words or NOT_NOUNS.fullmatch(words[-1]):
        return None
    # The longest entry first: "ice cream" before "cream".
    entries = ("_".join(words[start:]) for start in range(max(len(words) - 3, 0), len(words)))
    return next(filter(None, (_class_of(lexicon, entry) for entry in entries)), None)


@lru_cache(maxsize=100_000)
def _class_of(lexicon: Any, entry: str) -> str | None:
    senses = [sense for sense in lexicon.synsets(entry, "n") if not sense.instance_hypernyms()]
    if not senses:
        return None
    # What someone has is more often a thing: a "book" is the volume here, and not the composition.
    things = [sense for sense in senses[:3] if sense.lexname() in ("noun.artifact", "noun.food")]
    keeps_first = senses[0].lexname() in ("noun.animal", "noun.person", "noun.body", "noun.act")
    sense = senses[0] if keeps_first or not things else things[0]
    above = {ancestor.name() for path in sense.hypernym_paths() for ancestor in path}
    return next((name for name, roots in CLASSES.items() if above.intersection(roots.split())), "other")


def _up_to_head(possessee: str) -> list[str]:
    words = re.findall(r"\w+(?:[-'’.]\w+)*", possessee.lower())
    return words[:1] + list(takewhile(lambda word: word not in _AFTER_THE_HEAD, words[1:]))
