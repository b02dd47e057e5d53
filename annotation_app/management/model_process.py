"""Carries on with a model's job that a worker has claimed."""

import sys

import django

if __name__ == "__main__":
    django.setup()
    from annotation_app.domain.learning.apart import take_over

    take_over(*map(int, sys.argv[1:]))
