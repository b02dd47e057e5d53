"""The supersense models on STREUSLE (Schneider and colleagues).

    python -m benchmarks.prepositions targets|tagger|speed|substitutes [--encoder NAME] [--keep FILE]

Needs the reference data. Times are CPU seconds on one thread, and memory is the whole process's peak.
`--keep` stores the trained tagger in a file, or takes it from there.
"""

import argparse
import os
import resource
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from scipy.stats import binomtest

from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.parses import Sentence
from proxy_tasks.corpora.plain_text import read_plain_text
from proxy_tasks.learning.encoder import DEFAULT_ENCODER
from proxy_tasks.prepositions.instances import preposition
from proxy_tasks.prepositions.neighbors import RANKINGS, NeighborIndex, find_neighbors
from proxy_tasks.prepositions.substitute_inference import infer_supersenses
from proxy_tasks.prepositions.substitutes import distribution
from proxy_tasks.prepositions.tagger import Tagger, train_tagger
from proxy_tasks.prepositions.targets import target_rows
from tests.needs import reference

MANY_TARGETS = 100_000
SIMULATED_INSTANCES = 1000

Cells = dict[str, Any]


def sentences(split: str) -> list[Sentence]:
    return list(read_conllu(reference(f"streusle/streusle.ud_{split}.conllulex.gz")))


def corpus(split: str) -> tuple[list[Cells], list[str]]:
    instances = [row.cells for row in target_rows(sentences(split))]
    return instances, [cells.pop("supersense") for cells in instances]


def cost(since: float) -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{time.process_time() - since:.1f} s, {peak:.0f} MB"


def trained(options: argparse.Namespace) -> Tagger:
    if options.keep and options.keep.exists():
        return Tagger.from_bytes(options.keep.read_bytes())
    start = time.process_time()
    tagger = train_tagger(*corpus("train"), options.encoder)
    print(f"training: {cost(start)}; stored in {len(stored := tagger.to_bytes()) / 1e6:.0f} MB")
    if options.keep:
        options.keep.write_bytes(stored)
    return tagger


def measure_targets(options: argparse.Namespace) -> None:
    """A target counts as found only if it has exactly the annotated extent."""

    def letters(text: str) -> int:
        return len("".join(text.split()))

    def spans(some: list[Sentence]) -> set[tuple[int, int]]:
        """Offsets in the whole corpus without its spaces, since a parser splits sentences in its own way."""
        found, before = set(), 0
        for one in some:
            for row in target_rows([one]):
                start, end = (letters(one.text[: row.cells[edge]]) for edge in ("start", "end"))
                found.add((before + start, before + end))
            before += letters(one.text)
        return found

    annotated = sentences("dev")
    bare = [replace(one, words=[replace(word, extra=()) for word in one.words]) for one in annotated]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "dev.txt"
        path.write_text("\n\n".join(one.text for one in annotated), "utf-8")
        parsed = list(read_plain_text(path))
    for name, some in (("the treebank's parses", bare), ("spaCy's parses", parsed)):
        gold, found = spans(annotated), spans(some)
        right = len(gold & found)
        print(f"{name}: precision {right / len(found):.1%}, recall {right / len(gold):.1%}")


def measure_tagger(options: argparse.Namespace) -> None:
    tagger, (gold, gold_labels), (dev, truth) = trained(options), corpus("train"), corpus("dev")
    index = NeighborIndex(gold, gold_labels, tagger.out_of_fold)
    print(f"train, out of fold: both right {tagger.accuracy:.1%}")
    plain = [{name: cells[name] for name in ("text", "start", "end")} for cells in dev]
    for name, targets in (("dev", dev), ("dev without parses", plain)):
        probabilities = tagger.probabilities(targets)
        guesses = np.array(tagger.labels)[probabilities.argmax(axis=1)]
        halves = np.array([label.split("|") for label in guesses]) == [label.split("|") for label in truth]
        low, high = binomtest(halves.all(axis=1).sum(), len(truth)).proportion_ci(method="wilson")
        print(
            f"{name}: both right {halves.all(axis=1).mean():.1%} ({low:.1%} to {high:.1%}), "
            f"role {halves[:, 0].mean():.1%}, function {halves[:, 1].mean():.1%}"
        )
        for ranking in RANKINGS:
            ranked = index.rank(targets, probabilities, 5, ranking)
            offered = [[gold_labels[neighbor] for neighbor in found] for found in ranked]
            hits = [
                sum(label in shown[:k] for label, shown in zip(truth, offered, strict=True)) for k in (3, 5)
            ]
            words = np.mean(
                [len(gold[neighbor]["text"].split()) for found in ranked for neighbor in found[:3]]
            )
            print(
                f"  {ranking}: among three {hits[0] / len(truth):.1%}, "
                f"among five {hits[1] / len(truth):.1%}, {words:.1f} words a neighbour"
            )


def measure_speed(options: argparse.Namespace) -> None:
    """The targets are the training instances over again, as new sentences with their out-of-fold vectors."""
    tagger, (gold, gold_labels) = trained(options), corpus("train")
    rows = np.arange(MANY_TARGETS) % len(gold)
    targets = [gold[row] | {"text": f"{gold[row]['text']} {number}"} for number, row in enumerate(rows)]
    probabilities = tagger.out_of_fold[rows]
    for ranking in RANKINGS:
        start = time.process_time()
        NeighborIndex(gold, gold_labels, tagger.out_of_fold).rank(targets, probabilities, 6, ranking)
        print(f"{ranking}, six each for {MANY_TARGETS:,} targets: {cost(start)}")
    if not tagger.encoder:
        start = time.process_time()
        find_neighbors(tagger, gold, targets, 6)
        print(f"per-label, with the tagging: {cost(start)}")


def simulated_ticks(instances: list[Cells], options: list[str], model_name: str) -> list[dict[str, float]]:
    """Three simulated annotators each draw two substitutes from a masked language model, blind to labels."""
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    tokenizer, model = (
        AutoTokenizer.from_pretrained(model_name),
        AutoModelForMaskedLM.from_pretrained(model_name),
    )
    tokens = [tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in options]
    random, ticks = np.random.default_rng(0), []
    for cells in instances:
        text = cells["text"][: cells["start"]] + tokenizer.mask_token + cells["text"][cells["end"] :]
        encoded = tokenizer(text, return_tensors="pt")
        with torch.inference_mode():
            logits = model(**encoded).logits[encoded.input_ids == tokenizer.mask_token_id][0, tokens]
        odds = logits.double().softmax(0).numpy() * (np.array(options) != preposition(cells))
        ticks.append(distribution(random.choice(options, 2, p=odds / odds.sum()).tolist() for _ in range(3)))
    return ticks


def measure_substitutes(options: argparse.Namespace) -> None:
    gold = list(zip(*corpus("train"), strict=True))
    simple = [pair for pair in gold if pair[0]["category"] == "P" and preposition(pair[0]).isalpha()]
    common = [word for word, count in Counter(preposition(cells) for cells, _ in simple).items() if count > 2]
    sample = [simple[row] for row in np.random.default_rng(0).permutation(len(simple))[:SIMULATED_INSTANCES]]
    ticks = simulated_ticks([cells for cells, _ in sample], common, options.encoder or DEFAULT_ENCODER)
    answered = [(*pair, shares) for pair, shares in zip(sample, ticks, strict=True)]
    learning, judged = answered[: len(answered) // 2], answered[len(answered) // 2 :]

    def report(name: str, known: list[Any], targets: list[Any]) -> None:
        start = time.process_time()
        guesses = infer_supersenses(gold, known, targets).likeliest()
        right = np.mean([guess == entry[1] for (guess, _), entry in zip(guesses, judged, strict=True)])
        print(f"{name}: both right {right:.1%} (simulated), in {time.process_time() - start:.1f} s")

    report("the preposition alone", [], [(cells, {}) for cells, _, _ in judged])
    for count in (0, 100, len(learning)):
        report(f"{count} answered", learning[:count], [(cells, shares) for cells, _, shares in judged])


if __name__ == "__main__":
    parts = {
        "targets": measure_targets,
        "tagger": measure_tagger,
        "speed": measure_speed,
        "substitutes": measure_substitutes,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--encoder")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
