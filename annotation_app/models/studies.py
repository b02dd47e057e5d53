from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse


class Study(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Order(models.TextChoices):
        IMPORTED = "imported", "As imported"
        SHUFFLED = "shuffled", "Shuffled"

    slug = models.SlugField("short name", max_length=60, unique=True, help_text="For addresses and commands.")
    title = models.CharField(max_length=200, help_text="Annotators see this.")
    task = models.CharField(max_length=60)
    settings = models.JSONField(default=dict, blank=True)
    instructions = models.TextField(max_length=100_000, blank=True, help_text="In Markdown.")
    redundancy = models.PositiveIntegerField(
        "answers for each item", default=3, validators=[MinValueValidator(1), MaxValueValidator(1000)]
    )
    most_answers = models.PositiveIntegerField(
        "most answers for an item",
        null=True,
        blank=True,
        validators=[MaxValueValidator(1000)],
        help_text="If set, items that are still in doubt get more answers, up to this many.",
    )
    order = models.CharField(
        max_length=10,
        choices=Order,
        default=Order.IMPORTED,
        help_text="Applies to each import as it is made.",
    )
    lease_minutes = models.FloatField(
        "minutes to answer",
        default=30,
        validators=[MinValueValidator(0.01), MaxValueValidator(60 * 24 * 30)],
        help_text="After this, an unanswered item is offered to someone else.",
    )
    consent = models.TextField(
        "consent form",
        max_length=100_000,
        blank=True,
        help_text="In Markdown. Each person must agree to it before they see an item.",
    )
    consent_changed = models.DateTimeField(null=True, blank=True)
    """Agreement given before this was to another text."""
    pass_mark = models.PositiveIntegerField(
        "pass mark, in percent",
        default=70,
        validators=[MaxValueValidator(100)],
        help_text="For the entry test and the checks. With 0, nobody is ever stopped.",
    )
    check_every = models.PositiveIntegerField(
        "one check in every",
        default=10,
        validators=[MinValueValidator(2), MaxValueValidator(1000)],
        help_text="Items. Nobody sees a check twice.",
    )
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    leads = models.ManyToManyField("User", blank=True, related_name="studies")
    reference = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="learners")
    """The study whose gold its task learns from."""
    source = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="derived")
    """The study whose action made it."""
    item_columns = models.JSONField(default=list, blank=True)
    """The columns besides id and text that its imported items have, in order."""
    retired_pseudonyms = models.JSONField(default=list, blank=True)
    """Digests of erased people's. Giving one out again would link a name to the files that have it."""
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "study"
        verbose_name_plural = "studies"

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.slug])


class Queue(models.Model):
    """A study's counters. Whoever changes its items, leases or answers locks this row first."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    epoch = models.PositiveIntegerField(default=0)
    """The number of finished imports. Rows of a later epoch belong to one in progress."""
    tail = models.BigIntegerField(default=0)
    """The highest `Item.seq` that may be leased."""
    revision = models.BigIntegerField(default=0)
    """Rises with every change that results depend on."""
    item_count = models.PositiveIntegerField(default=0)

    class Meta:
        db_table = "queue"


class ImportableRow(models.Model):
    """An import writes these in short transactions, then shows them all at once by raising the epoch."""

    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    epoch = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True


class Item(ImportableRow):
    class Status(models.TextChoices):
        ACTIVE = "active"
        PROPOSED = "proposed"
        DROPPED = "dropped"
        WITHDRAWN = "withdrawn"
        PRACTICE = "practice"
        TEST = "test"
        CHECK = "check"

    GUIDES = (Status.PRACTICE, Status.TEST, Status.CHECK)
    """Items whose answer is known. They teach and test people, and have no slots."""

    key = models.CharField(max_length=500)
    """The id that it was imported under."""
    text = models.TextField()
    fields = models.JSONField(default=dict)
    """The columns that its task declares."""
    extra = models.JSONField(default=dict)
    """All other columns, which annotators never see."""
    gold = models.JSONField(default=dict)
    """Published labels or scores, by question. An item that has any wants no answers.

    For a guide, the answer that is expected."""
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    seq = models.BigIntegerField()
    """Its place in the queue. It moves to the tail when it was full and a slot reopens."""
    free = models.PositiveIntegerField()
    """Answers still wanted, less the leases held."""
    further_answers = models.PositiveIntegerField(db_default=0)
    """How many answers adaptive stopping wants beyond the study's least."""

    class Meta:
        db_table = "item"
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="item_key")]
        indexes = [
            models.Index(fields=["study", "id"], name="item_order"),
            models.Index(fields=["study", "seq"], condition=models.Q(free__gt=0), name="item_open"),
            models.Index(fields=["study", "id"], condition=models.Q(status="proposed"), name="item_proposed"),
            models.Index(fields=["study", "id"], condition=models.Q(status="check"), name="item_check"),
            models.Index(
                fields=["study", "id"], condition=models.Q(further_answers__gt=0), name="item_further"
            ),
            models.Index(
                fields=["study", "status", "id"], condition=~models.Q(status="active"), name="item_inactive"
            ),
        ]


class StoredFile(ImportableRow):
    class Kind(models.TextChoices):
        IMAGE = "image"
        TREEBANK = "treebank"
        MODEL = "model"

    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=500)
    digest = models.CharField(max_length=64)
    """Of what it was made from."""
    file = models.FileField(max_length=200)

    class Meta:
        db_table = "stored_file"
        constraints = [models.UniqueConstraint(fields=["study", "kind", "name", "digest"], name="file_once")]
