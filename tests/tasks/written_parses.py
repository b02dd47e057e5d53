"""CoNLL-U from a short notation: each word is form/UPOS/head/label, with /lemma and /XPOS if they matter."""

from proxy_tasks.corpora.conllu_files import read_conllu


def as_conllu(*sentences):
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, upos, head, label, lemma, xpos = [*word.split("/"), "", ""][:6]
            fields = [str(number), form, lemma or form.lower(), upos, xpos or "_", "_", head, label, "_", "_"]
            lines.append("\t".join(fields))
        lines.append("")
    return "\n".join(lines)


def parsed(folder, *sentences):
    path = folder / "own.conllu"
    path.write_text(as_conllu(*sentences), encoding="utf-8")
    return list(read_conllu(path))
