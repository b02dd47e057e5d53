"""The `sluice` command."""

import os
import sys

from django.core.management import execute_from_command_line, load_command_class

# These work on files alone, so they skip Django's start-up and never create a data folder.
STANDALONE = {"agree", "aggregate", "replay", "sandbox"}
TRAINING = {"train", "predict", "prioritize"}


def main() -> None:
    arguments = ["sluice", *sys.argv[1:]]
    for option in ("--labels", "--order"):  # argparse would take a list such as -1,0,1 for an option.
        if option in arguments[:-1]:
            at = arguments.index(option)
            arguments[at : at + 2] = ["=".join(arguments[at : at + 2])]
    if TRAINING.isdisjoint(arguments[1:2]):
        # Scoring's matrices are small. On a busy machine, threads that wait for each other slow it tenfold.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments[1:] and arguments[1] in STANDALONE:
        load_command_class("annotation_app", arguments[1]).run_from_argv(arguments)
    else:
        os.environ["DJANGO_SETTINGS_MODULE"] = "annotation_app.settings"
        execute_from_command_line(arguments)
