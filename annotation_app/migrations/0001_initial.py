import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Annotator",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("epoch", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=200)),
                ("pseudonym", models.CharField(max_length=20)),
                ("simulated", models.BooleanField(default=False)),
                ("nonce", models.CharField(blank=True, max_length=20)),
                ("invited", models.DateTimeField(blank=True, null=True)),
                ("cursor_seq", models.BigIntegerField(default=0)),
                ("last_lease", models.BigIntegerField(blank=True, null=True)),
                ("turns", models.PositiveIntegerField(default=0)),
                ("consented", models.DateTimeField(blank=True, null=True)),
                (
                    "stopped",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("declined", "did not consent"),
                            ("failed_test", "did not pass the entry test"),
                            ("failed_checks", "failed too many checks"),
                        ],
                        max_length=20,
                    ),
                ),
                ("trusted", models.BooleanField(default=False)),
                ("excluded", models.BooleanField(default=False)),
            ],
            options={
                "db_table": "annotator",
            },
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("recruiter", models.CharField(max_length=20)),
                ("endpoint", models.CharField(blank=True, max_length=300)),
                ("key", models.CharField(max_length=40, unique=True)),
                ("entry_url", models.CharField(blank=True, max_length=500)),
                ("title", models.CharField(max_length=128)),
                ("description", models.TextField(max_length=2000)),
                ("items", models.PositiveIntegerField()),
                ("minutes", models.PositiveIntegerField()),
                ("options", models.JSONField(blank=True, default=dict)),
                ("completion_code", models.CharField(max_length=20)),
                ("return_code", models.CharField(max_length=20)),
                ("most_arrivals", models.PositiveIntegerField(blank=True, null=True)),
                ("approves_finished", models.BooleanField(default=True)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("play_money", models.BooleanField(default=False)),
                ("reward", models.PositiveIntegerField(default=0)),
                ("place_cost", models.PositiveIntegerField(default=0)),
                ("budget", models.PositiveBigIntegerField(default=0)),
                ("reserved", models.PositiveBigIntegerField(default=0)),
                ("spent", models.PositiveBigIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closing", "Closing"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("due", models.DateTimeField(blank=True, null=True)),
                ("checked", models.DateTimeField(blank=True, null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "batches",
                "db_table": "batch",
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("epoch", models.PositiveIntegerField(default=0)),
                ("key", models.CharField(max_length=500)),
                ("text", models.TextField()),
                ("fields", models.JSONField(default=dict)),
                ("extra", models.JSONField(default=dict)),
                ("gold", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("proposed", "Proposed"),
                            ("dropped", "Dropped"),
                            ("withdrawn", "Withdrawn"),
                            ("practice", "Practice"),
                            ("test", "Test"),
                            ("check", "Check"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("seq", models.BigIntegerField()),
                ("free", models.PositiveIntegerField()),
                ("further_answers", models.PositiveIntegerField(db_default=0)),
            ],
            options={
                "db_table": "item",
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.SlugField(
                        help_text="For addresses and commands.",
                        max_length=60,
                        unique=True,
                        verbose_name="short name",
                    ),
                ),
                ("title", models.CharField(help_text="Annotators see this.", max_length=200)),
                ("task", models.CharField(max_length=60)),
                ("settings", models.JSONField(blank=True, default=dict)),
                ("instructions", models.TextField(blank=True, help_text="In Markdown.", max_length=100000)),
                (
                    "redundancy",
                    models.PositiveIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="answers for each item",
                    ),
                ),
                (
                    "most_answers",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="If set, items that are still in doubt get more answers, up to this many.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(1000)],
                        verbose_name="most answers for an item",
                    ),
                ),
                (
                    "order",
                    models.CharField(
                        choices=[("imported", "As imported"), ("shuffled", "Shuffled")],
                        default="imported",
                        help_text="Applies to each import as it is made.",
                        max_length=10,
                    ),
                ),
                (
                    "lease_minutes",
                    models.FloatField(
                        default=30,
                        help_text="After this, an unanswered item is offered to someone else.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(43200),
                        ],
                        verbose_name="minutes to answer",
                    ),
                ),
                (
                    "consent",
                    models.TextField(
                        blank=True,
                        help_text="In Markdown. Each person must agree to it before they see an item.",
                        max_length=100000,
                        verbose_name="consent form",
                    ),
                ),
                ("consent_changed", models.DateTimeField(blank=True, null=True)),
                (
                    "pass_mark",
                    models.PositiveIntegerField(
                        default=70,
                        help_text="For the entry test and the checks. With 0, nobody is ever stopped.",
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="pass mark, in percent",
                    ),
                ),
                (
                    "check_every",
                    models.PositiveIntegerField(
                        default=10,
                        help_text="Items. Nobody sees a check twice.",
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="one check in every",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("item_columns", models.JSONField(blank=True, default=list)),
                ("retired_pseudonyms", models.JSONField(blank=True, default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "studies",
                "db_table": "study",
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined"),
                ),
                ("may_spend", models.BooleanField(default=False)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "db_table": "account",
                "ordering": ["username"],
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(max_length=200)),
                ("worker", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("working", "Working"),
                            ("finished", "Finished"),
                            ("submitted", "Submitted"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("lapsed", "Lapsed"),
                        ],
                        default="working",
                        max_length=10,
                    ),
                ),
                ("answered", models.PositiveIntegerField(default=0)),
                ("last_lease", models.BigIntegerField(null=True)),
                ("started", models.DateTimeField()),
                ("retaken", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
                ("ending", models.CharField(blank=True, max_length=20)),
                ("doubt", models.CharField(blank=True, max_length=100)),
                (
                    "verdict",
                    models.CharField(
                        blank=True, choices=[("approve", "Approve"), ("reject", "Reject")], max_length=10
                    ),
                ),
                ("feedback", models.CharField(blank=True, max_length=1000)),
                ("problem", models.TextField(blank=True)),
                ("dismissed", models.BooleanField(default=False)),
                (
                    "annotator",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="assignments",
                        to="annotation_app.annotator",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="annotation_app.batch",
                    ),
                ),
            ],
            options={
                "db_table": "assignment",
            },
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                (
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="annotation_app.batch",
                    ),
                ),
                ("backup_made", models.DateTimeField()),
                ("reached", models.BigIntegerField(null=True)),
                ("read", models.DateTimeField(null=True)),
                ("findings", models.JSONField(default=dict)),
                ("confirmed", models.DateTimeField(null=True)),
                ("contested", models.BooleanField(default=False)),
            ],
            options={
                "db_table": "hold",
            },
        ),
        migrations.CreateModel(
            name="Bonus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reference", models.CharField(max_length=40, unique=True)),
                ("amount", models.PositiveIntegerField()),
                ("cost", models.PositiveIntegerField()),
                ("reason", models.CharField(max_length=500)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("sent", "Sent"),
                            ("paid", "Paid"),
                            ("unknown", "Unknown"),
                            ("refused", "Refused"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("seen_before", models.PositiveIntegerField(null=True)),
                ("sent", models.DateTimeField(null=True)),
                ("problem", models.TextField(blank=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bonuses",
                        to="annotation_app.assignment",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bonuses",
                        to="annotation_app.batch",
                    ),
                ),
                (
                    "in_place_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="compensations",
                        to="annotation_app.assignment",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "bonuses",
                "db_table": "bonus",
            },
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("epoch", models.PositiveIntegerField(default=0)),
                ("value", models.JSONField()),
                ("surplus", models.BooleanField(default=False)),
                (
                    "aside",
                    models.CharField(
                        choices=[
                            ("guide", "practice, test or check"),
                            ("withdrawn", "item withdrawn"),
                            ("excluded", "annotator excluded"),
                            ("unpaid", "assignment not paid"),
                        ],
                        db_default="",
                        max_length=10,
                    ),
                ),
                ("moved", models.DateTimeField(null=True)),
                ("passed", models.BooleanField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("created", models.DateTimeField()),
                (
                    "annotator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="annotation_app.annotator"
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="annotation_app.assignment",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="annotation_app.item"
                    ),
                ),
            ],
            options={
                "db_table": "answer",
            },
        ),
        migrations.CreateModel(
            name="EarlierAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.JSONField()),
                ("replaced", models.DateTimeField()),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="history",
                        to="annotation_app.answer",
                    ),
                ),
            ],
            options={
                "db_table": "earlier_answer",
            },
        ),
        migrations.CreateModel(
            name="ItemEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("fixed", "Fixed"),
                            ("replaced", "Replaced"),
                            ("copied", "Copied"),
                            ("withdrawn", "Withdrawn"),
                            ("restored", "Restored"),
                        ],
                        max_length=20,
                    ),
                ),
                ("before", models.JSONField(default=dict)),
                ("note", models.CharField(blank=True, max_length=2000)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="annotation_app.item",
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation_app.item",
                    ),
                ),
            ],
            options={
                "db_table": "item_event",
            },
        ),
        migrations.CreateModel(
            name="Listing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reference", models.CharField(max_length=40, unique=True)),
                ("attempted", models.BooleanField(default=False)),
                ("external_id", models.CharField(blank=True, max_length=64)),
                ("places", models.PositiveIntegerField()),
                ("reserved", models.PositiveBigIntegerField(default=0)),
                ("offered_places", models.PositiveIntegerField(default=0)),
                ("offering", models.CharField(blank=True, max_length=10)),
                ("adjusted", models.DateTimeField(blank=True, null=True)),
                ("polled", models.DateTimeField(blank=True, null=True)),
                ("in_progress", models.PositiveIntegerField(default=0)),
                ("ended", models.BooleanField(default=False)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listings",
                        to="annotation_app.batch",
                    ),
                ),
            ],
            options={
                "db_table": "listing",
            },
        ),
        migrations.AddField(
            model_name="assignment",
            name="listing",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="annotation_app.listing",
            ),
        ),
        migrations.CreateModel(
            name="Queue",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="annotation_app.study",
                    ),
                ),
                ("epoch", models.PositiveIntegerField(default=0)),
                ("tail", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                ("item_count", models.PositiveIntegerField(default=0)),
            ],
            options={
                "db_table": "queue",
            },
        ),
        migrations.CreateModel(
            name="Results",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="annotation_app.study",
                    ),
                ),
                ("revision", models.BigIntegerField()),
                ("computed", models.DateTimeField()),
                ("seconds", models.FloatField()),
                ("report", models.JSONField()),
                ("details", models.JSONField()),
                ("scores", models.BinaryField()),
            ],
            options={
                "db_table": "results",
            },
        ),
        migrations.AddField(
            model_name="study",
            name="leads",
            field=models.ManyToManyField(blank=True, related_name="studies", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="study",
            name="reference",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="learners",
                to="annotation_app.study",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="source",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="derived",
                to="annotation_app.study",
            ),
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("answered", "Answered"),
                            ("skipped", "Skipped"),
                            ("expired", "Expired"),
                        ],
                        max_length=10,
                    ),
                ),
                ("started", models.DateTimeField()),
                ("expires", models.DateTimeField()),
                ("skip_reason", models.CharField(db_default="", max_length=500)),
                (
                    "annotator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="annotation_app.annotator"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="annotation_app.item"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="annotation_app.study"
                    ),
                ),
            ],
            options={
                "db_table": "lease",
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=30)),
                ("lane", models.CharField(max_length=30)),
                ("title", models.CharField(max_length=300)),
                ("arguments", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attended", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("progress", models.FloatField(default=0)),
                ("outcome", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("touched", models.DateTimeField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="annotation_app.study",
                    ),
                ),
            ],
            options={
                "db_table": "job",
            },
        ),
        migrations.AddField(
            model_name="item",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="annotation_app.study"
            ),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.CharField(max_length=40)),
                ("value", models.JSONField()),
                ("note", models.CharField(blank=True, max_length=2000)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("undone", models.DateTimeField(null=True)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="annotation_app.item"),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation_app.decision",
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="annotation_app.study"),
                ),
            ],
            options={
                "db_table": "decision",
            },
        ),
        migrations.AddField(
            model_name="batch",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="batches", to="annotation_app.study"
            ),
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor", models.CharField(max_length=150)),
                ("action", models.CharField(max_length=30)),
                ("detail", models.TextField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit",
                        to="annotation_app.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit entries",
                "db_table": "audit",
            },
        ),
        migrations.AddField(
            model_name="answer",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="annotation_app.study"
            ),
        ),
        migrations.AddField(
            model_name="annotator",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="annotation_app.study"
            ),
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("options", models.JSONField(default=dict)),
                ("summary", models.JSONField(default=dict)),
                ("files", models.JSONField(default=list)),
                ("bundle", models.CharField(max_length=200, unique=True)),
                ("created", models.DateTimeField()),
                ("withdrawn", models.DateTimeField(null=True)),
                ("withdrawal_reason", models.CharField(blank=True, max_length=500)),
                (
                    "annotators",
                    models.ManyToManyField(
                        db_table="release_annotator", related_name="releases", to="annotation_app.annotator"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="annotation_app.study",
                    ),
                ),
            ],
            options={
                "db_table": "release",
            },
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("epoch", models.PositiveIntegerField(default=0)),
                (
                    "kind",
                    models.CharField(
                        choices=[("image", "Image"), ("treebank", "Treebank"), ("model", "Model")],
                        max_length=10,
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("digest", models.CharField(max_length=64)),
                ("file", models.FileField(max_length=200, upload_to="")),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="annotation_app.study"
                    ),
                ),
            ],
            options={
                "db_table": "stored_file",
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("encoder", models.CharField(max_length=500)),
                ("targets", models.JSONField()),
                ("weights", models.CharField(max_length=200)),
                ("files", models.JSONField(default=dict)),
                ("report", models.TextField()),
                ("trained", models.DateTimeField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trained_models",
                        to="annotation_app.study",
                    ),
                ),
            ],
            options={
                "db_table": "trained_model",
            },
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("used", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "db_table": "api_token",
                "constraints": [models.UniqueConstraint(fields=("owner", "name"), name="api_token_name")],
            },
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="annotation_app.item",
                    ),
                ),
                ("expires", models.DateTimeField()),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="annotation_app.study"),
                ),
            ],
            options={
                "db_table": "claim",
            },
        ),
        migrations.CreateModel(
            name="LedgerEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("budget", "Budget"),
                            ("reserve", "Reserve"),
                            ("release", "Release"),
                            ("reward", "Reward"),
                            ("bonus", "Bonus"),
                            ("credit", "Credit"),
                        ],
                        max_length=10,
                    ),
                ),
                ("budget", models.BigIntegerField(default=0)),
                ("reserved", models.BigIntegerField(default=0)),
                ("paid", models.PositiveIntegerField(default=0)),
                ("fee", models.PositiveIntegerField(default=0)),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("assignment", models.CharField(blank=True, max_length=200)),
                ("note", models.CharField(blank=True, max_length=500)),
                ("once", models.CharField(blank=True, max_length=60)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ledger",
                        to="annotation_app.batch",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "ledger entries",
                "db_table": "ledger",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("once", ""), _negated=True), fields=("once",), name="paid_once"
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["batch", "external_id"], name="listing_external"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["batch", "state"], name="assignment_state"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("batch", "external_id", "worker"), name="assignment_once"
            ),
        ),
        migrations.AddIndex(
            model_name="lease",
            index=models.Index(
                condition=models.Q(("state", "held")), fields=["study", "expires"], name="lease_held"
            ),
        ),
        migrations.AddIndex(
            model_name="lease",
            index=models.Index(
                condition=models.Q(("state", "skipped")), fields=["study", "id"], name="lease_skipped"
            ),
        ),
        migrations.AddConstraint(
            model_name="lease",
            constraint=models.UniqueConstraint(fields=("item", "annotator"), name="lease_once"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state"], name="job_state"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")), fields=("study", "lane"), name="job_one_running"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["study", "id"], name="item_order"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("free__gt", 0)), fields=["study", "seq"], name="item_open"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("status", "proposed")), fields=["study", "id"], name="item_proposed"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("status", "check")), fields=["study", "id"], name="item_check"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("further_answers__gt", 0)), fields=["study", "id"], name="item_further"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("status", "active"), _negated=True),
                fields=["study", "status", "id"],
                name="item_inactive",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="item_key"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("undone", None)),
                fields=["study", "item", "question"],
                name="decision_study",
            ),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.UniqueConstraint(
                condition=models.Q(("undone", None)), fields=("item", "question"), name="decision_standing"
            ),
        ),
        migrations.AddIndex(
            model_name="batch",
            index=models.Index(fields=["due"], name="batch_due"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["study", "id"], name="answer_order"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(("assignment__isnull", False)), fields=["assignment"], name="answer_paid"
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(("passed__isnull", False)),
                fields=["study", "annotator"],
                name="answer_graded",
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("item", "annotator"), name="answer_once"),
        ),
        migrations.AddConstraint(
            model_name="annotator",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="annotator_name"),
        ),
        migrations.AddConstraint(
            model_name="annotator",
            constraint=models.UniqueConstraint(fields=("study", "pseudonym"), name="annotator_pseudonym"),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="release_number"),
        ),
        migrations.AddConstraint(
            model_name="storedfile",
            constraint=models.UniqueConstraint(fields=("study", "kind", "name", "digest"), name="file_once"),
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="trained_model_name"),
        ),
    ]
