"""The production set-up. `test_drain` runs its commands."""

import json

import pytest

from tests import compose


@pytest.mark.parametrize("lacking", compose.SETTINGS)
def test_there_is_no_default_secret_or_address(tmp_path, lacking):
    done = compose.read(tmp_path, {name: text for name, text in compose.SETTINGS.items() if name != lacking})
    assert done.returncode and lacking in done.stderr


def test_only_the_proxy_listens_publicly_and_all_wait_for_the_one_migration(tmp_path):
    services = json.loads(compose.read(tmp_path).stdout)["services"]
    ports = {
        name: {port.get("host_ip") for port in one["ports"]}
        for name, one in services.items()
        if "ports" in one
    }
    assert ports == {"web": {"127.0.0.1"}, "proxy": {None}}
    for name in ("web", "quick", "long", "beat"):
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"


def test_djangos_deployment_check_finds_nothing(tmp_path, postgres):
    stack = compose.Stack(tmp_path, DATABASE_URL=postgres())
    done = stack.attempt("check", "--deploy", "--fail-level", "DEBUG")
    assert done.returncode == 0 and "no issues" in done.stdout, done.stderr
