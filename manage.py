#!/usr/bin/env python
"""The same as the `sluice` command."""

from annotation_app.cli import main

if __name__ == "__main__":
    main()
