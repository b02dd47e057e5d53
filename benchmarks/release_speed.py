"""Releasing the large study of `site_speed`, with its simulated answers.

python -m benchmarks.release_speed [--keep FOLDER]
"""

from benchmarks.private_site import private_site
from benchmarks.site_speed import SIZES, commands, timed_command


def main() -> None:
    with private_site(__doc__) as site:
        list(commands(site, "large", SIZES[-1]))
        for title in ("first release", "second release"):
            for name, value in timed_command(site, title, "release", "large"):
                print(f"{name:32}{value:12,.1f}")
        bundle = site.run("release", "large", "--number", 2)["files"][0]
        print(f"{'bundle, MB':32}{bundle['bytes'] / 1e6:12,.1f}")


if __name__ == "__main__":
    main()
