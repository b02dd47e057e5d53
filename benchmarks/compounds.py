"""The automatic phase on the FrameNet subset, with and without a filter, and the accuracy of its head rule.

    python -m benchmarks.compounds [--keep FOLDER]

The filter is the list of Tratz (2011). Heads are checked against the English Web Treebank's test split.

Needs the `test` extra and the reference data, in SLUICE_REFERENCE_DIR or beside the repository in `shared`.
"""

import resource
import tarfile
import time
from pathlib import Path

from benchmarks.private_site import private_site
from proxy_tasks.compounds.chunk_heads import Token, head_nouns, word_class
from proxy_tasks.corpora.conllu_files import read_conllu
from tests.live import Site
from tests.needs import reference

ARGUMENTS = ("nsubj", "obj", "iobj", "obl", "nmod")
NOUNS = ("NOUN", "PROPN")


def children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def extract(site: Site, slug: str, *paths: Path) -> None:
    site.run("create_study", slug, "--task", "compounds")
    began, used = time.perf_counter(), children_seconds()
    site.run("import_corpus", slug, *paths)
    print(
        f"\n{slug}: {time.perf_counter() - began:.0f} s, {children_seconds() - used:.0f} s of processor time"
    )
    rows = site.export(slug, "gold")
    frames = {row["head"]: len(row["frames"]) for row in rows}
    for name, count in {
        "candidates": len(rows),
        "distinct compounds": len({row["text"].lower() for row in rows}),
        "modifiers": len({row["modifier"].lower() for row in rows}),
        "heads": len(frames),
        "frames": len({row["proposed"].partition(".")[0] for row in rows}),
        "frame elements": len({row["proposed"] for row in rows}),
    }.items():
        print(f"  {name:<20}{count:>8,}")
    print(f"  {'frames for a head':<20}{sum(frames.values()) / len(frames):>8.2f}")
    for row in rows:
        if row["text"] in ("mass protest", "rule protest", "student march", "Madrid march"):
            print(f"  {row['text']}: {row['proposed']}")


def check_heads() -> None:
    """On each argument's phrase, given its tags. The truth is the nouns among its head and conjuncts."""
    (path,) = reference("ud-ewt").glob("*test*")
    right = found = wanted = 0
    for sentence in read_conllu(path):
        for word in (word for word in sentence.words if word.relation in ARGUMENTS):
            phrase = sentence.subtree(word)
            tokens = [Token(w.index, w.index + 1, w.form, word_class("PENN", w.xpos)) for w in phrase]
            truth = {w.index for w in (word, *sentence.children(word, "conj")) if w.upos in NOUNS}
            guessed = {token.start for token in head_nouns(tokens)}
            right, found, wanted = right + len(truth & guessed), found + len(guessed), wanted + len(truth)
    print(f"Head rule, on {wanted:,} head nouns: precision {right / found:.1%}, recall {right / wanted:.1%}")


def main() -> None:
    with private_site(__doc__) as site:
        check_heads()
        corpora = site.folder / "corpora"
        for packed in ("framenet/framenet_v17_subset.tar.gz", "wordnet/wordnet.tar.gz"):
            with tarfile.open(reference(packed)) as tar:
                tar.extractall(corpora, filter="data")
        extract(site, "filtered", corpora / "framenet_v17", reference("tratz"))
        extract(site, "unfiltered", corpora / "framenet_v17")
        print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
