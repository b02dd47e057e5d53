"""Sluice and the other tools, one after another, with the same items and the same driver."""

import time
from argparse import Namespace
from pathlib import Path

from benchmarks.speed import corpus
from benchmarks.speed.client import Failed
from benchmarks.speed.driver import Figures, audit, say, work_loop
from benchmarks.speed.label_studio import LabelStudio
from benchmarks.speed.peer import SECONDS_TO_START, Peer
from benchmarks.speed.potato import Potato
from benchmarks.speed.sluice import Sluice
from benchmarks.speed.turkle import Turkle

PEERS = {peer.name: peer for peer in (Turkle, Potato, LabelStudio)}


def own_rate(folder: Path, options: Namespace) -> float:
    sluice = Sluice(folder)
    sluice.create(options.small)
    with sluice.site.serving():
        figures, acknowledged = work_loop(sluice, options.seconds)
    say(f"sluice, {options.small:,} items", figures | audit(acknowledged, sluice.export()))
    return figures["cycles a second"]


def _measure(peer: Peer, options: Namespace) -> Figures:
    with peer.serving():
        peer.load(list(corpus.items(options.small)), SECONDS_TO_START)
        figures, acknowledged = work_loop(peer, options.seconds)
        say(f"{peer.requirements[0]}, {options.small:,} items", figures | audit(acknowledged, peer.export()))
        items, began = list(corpus.items(options.imported)), time.perf_counter()
        try:
            peer.load(items, options.patience)
            outcome = "done"
        except Failed as error:
            if str(error) != TimeoutError.__name__:
                raise
            outcome = "not done, and stopped"
        importing = {"seconds": time.perf_counter() - began, "outcome": outcome}
    say(f"{peer.requirements[0]}, importing {options.imported:,} items", importing)
    return {"rate": figures["cycles a second"], "import": importing["seconds"]}


def run(folder: Path, options: Namespace) -> None:
    rate = own_rate(folder / "small", options)
    importing = Sluice(folder / "import").create(options.imported)
    say(f"sluice, importing {options.imported:,} items", importing)
    others = [_measure(PEERS[name](options.peers_in.absolute(), folder), options) for name in options.peers]
    ratios = {
        "submit and next": rate / max(other["rate"] for other in others),
        "import": min(other["import"] for other in others) / importing["seconds"],
    }
    say("Times the fastest peer", ratios)
