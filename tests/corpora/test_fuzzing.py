"""Damaged copies of good input give a result or an InputError. More tries: SLUICE_FUZZ_EXAMPLES=5000."""

import io
import os
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation_app.domain.importing.images import ImageSources, redraw
from annotation_app.management.rating_files import read_ratings
from proxy_tasks.compounds import release
from proxy_tasks.compounds.attested import read_list
from proxy_tasks.corpora.cells import parse_integer
from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.tables import read_table
from proxy_tasks.corpora.writing import encode_table
from proxy_tasks.errors import InputError
from proxy_tasks.genericity.extraction import argument_rows, predicate_rows
from proxy_tasks.highlights import locate
from proxy_tasks.prepositions.conllulex import label_treebank
from proxy_tasks.prepositions.targets import target_rows
from proxy_tasks.questions.time_spans import canonical
from proxy_tasks.situations import sitent
from tests.app.builders import picture

XML = (
    b'<document><segment instanceid="a_1" begin="0" end="9"><text>Owls hunt</text>'
    b'<mainVerb begin="5" end="9">hunt</mainVerb>'
    b'<annotation annotator="A" seType="EVENT"/></segment></document>'
)
PARSE = (
    "# sent_id = 1\n1 Owls owl NOUN NNS _ 2 nsubj _ _\n2 are be AUX VBP _ 0 ROOT _ _\n"
    "3 in in ADP IN _ 2 prep _ _\n4 barns barn NOUN NNS _ 3 pobj _ _\n"
    "5 and and CCONJ CC _ 4 cc _ _\n6 trees tree NOUN NNS _ 4 conj _ _\n"
)
RESULTS = b'WorkerId\tInput.text\tAnswer.taskAnswers\np\tHi\t[{"label": {"a": true, "b": false}}]\n'
PIECES = [bytes([byte]) for byte in b'\0\xff\t\n\r ",.-|:_[]{}<>&0123456e'] + [b"", "²".encode(), b"9" * 30]


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def tarred(name, content):
    member = tarfile.TarInfo(name)
    member.size = len(content)
    return member.tobuf() + content.ljust(512, b"\0")


def text(path):
    return path.read_bytes().decode(errors="replace")


def treebank(path):
    found = [list(rows(read_conllu(path))) for rows in (argument_rows, predicate_rows, target_rows)]
    return found, list(label_treebank(path, {"1:3": "Locus|Locus"}))


def picture_in(path):
    with ImageSources() as sources:
        sources.take_from([path])
        return redraw(sources.read("a.png") or b"")


def segments(path):
    return list(sitent.records([path], sitent.plain_answer))


def frames(path):
    return [release.parse(name, content) for name, content in release.read_files(path, "frame/")]


READERS = {
    "number": (b"1,234.0", lambda path: parse_integer(text(path))),
    "duration": (b"1.5 hrs", lambda path: canonical(text(path))),
    "target": (b"an owl", lambda path: locate("Is it an owl?", {"t": text(path)}, "t", "s", "e")),
    "wide.csv": (b'item,p,q\n1,"a|b",2\n2,a,1.0\n', lambda path: read_ratings(path, "label", "masi").labels),
    "results.tsv": (RESULTS, lambda path: read_ratings(path, "label").labels),
    "compounds.txt": (b"w1,w2,label\nowl,barn,x\n", lambda path: list(read_list(path))),
    "a.conllu": (PARSE.replace(" ", "\t").encode(), treebank),
    "a.parquet": (
        b"".join(encode_table(".parquet", ["text", "more"], [{"text": "a", "more": ["b"]}])),
        lambda path: list(read_table(path, ["text"])),
    ),
    "a.png": (picture(), picture_in),
    "pictures.zip": (zipped("a.png", picture()), picture_in),
    "sitent.xml": (XML, segments),
    "sitent.zip": (zipped("a.xml", XML), segments),
    "sitent.tar": (tarred("a.xml", XML), segments),
    "framenet.zip": (zipped("frame/A.xml", XML), frames),
}


@pytest.mark.parametrize("name", READERS)
def test_damaged_input_gives_a_result_or_a_message(tmp_path, name):
    path, (good, read) = tmp_path / name, READERS[name]
    path.write_bytes(good)
    assert read(path)

    examples = int(os.environ.get("SLUICE_FUZZ_EXAMPLES", "40"))
    edit = st.tuples(st.sampled_from(range(len(good))), st.sampled_from([1, 0, 5]), st.sampled_from(PIECES))

    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(st.lists(edit, min_size=1, max_size=3))
    def damage(edits):
        content = bytearray(good)
        for at, length, piece in edits:
            content[at : at + length] = piece
        path.write_bytes(content)
        with suppress(InputError):
            read(path)

    damage()
