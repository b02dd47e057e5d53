"""Optional parts of the test set-up. Without one a test skips, except in CI, where it fails."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def need(found, what):
    if not found:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"missing: {what}")
    return found


def reference(relative):
    """A path in the reference data, which is not part of the repository."""
    path = Path(os.environ.get("SLUICE_REFERENCE_DIR", ROOT.parent / "shared")) / "data" / relative
    need(path.exists(), f"reference data {relative} (set SLUICE_REFERENCE_DIR)")
    return path
