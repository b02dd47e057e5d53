"""The reference corpus: instances with supersenses, imported or given by experts."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta

from proxy_tasks.errors import InputError
from proxy_tasks.learning.encoder import DEFAULT_ENCODER
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.samples import MODEL_LABELLED
from proxy_tasks.prepositions.base_task import INSTANCE_COLUMNS, PrepositionTask
from proxy_tasks.prepositions.questions import Supersense
from proxy_tasks.prepositions.reference import gold_corpus, trained_tagger
from proxy_tasks.questions import Question
from proxy_tasks.workshop import Action, Workshop


class TrainTagger(Action, kw_only=True):
    name = "train-tagger"
    title = "Train the tagger"
    summary = (
        "Neighbour selection trains it when first needed. Train it now to see how accurate it is, "
        "and to spare the next import the wait."
    )
    loads_model = True

    def run(self, workshop: Workshop) -> str:
        tagger = trained_tagger(workshop, gold_corpus(workshop))
        features = f"the encoder {tagger.encoder}" if tagger.encoder else "lexical and syntactic features"
        return (
            f"The tagger uses {features}. In cross-validation on {len(tagger.gold):,} instances, "
            f"it gets both labels right for {tagger.accuracy:.1%}."
        )


class SupersenseTask(PrepositionTask, kw_only=True):
    name = "supersense"
    title = "Preposition supersenses"
    summary = (
        "A reference corpus for the other preposition tasks: import gold labels, or have experts pick them."
    )
    item_help = f"{PrepositionTask.item_help} A `supersense` column, such as `Goal|Locus`, gives gold labels."
    item_columns = INSTANCE_COLUMNS
    gold_in_items = ("supersense",)
    adjustable = ("encoder",)

    encoder: Annotated[
        str,
        Meta(
            title="The tagger's encoder",
            description="A model's hub name or folder, used if the models extra is installed. "
            "Leave it empty for the quicker tagger that needs none.",
        ),
    ] = DEFAULT_ENCODER

    def questions(self) -> Sequence[Question]:
        return [Supersense(name="supersense", prompt="What are the scene role and the function of {target}?")]

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        if cells.get("source") == MODEL_LABELLED and cells.get("supersense"):
            raise InputError("a model's supersense would become gold; rename or remove that column")
        return super().read_fields(text, cells)

    def chosen_encoder(self) -> str:
        return self.encoder.strip()

    def models(self) -> list[Model]:
        from proxy_tasks.prepositions.tagger_model import TaggerModel

        return [TaggerModel(wants_encoder=bool(self.chosen_encoder())), *super().models()]

    def actions(self) -> list[type[Action]]:
        return [TrainTagger]
