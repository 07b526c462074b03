"""Perception and execution in two network namespaces, joined by one virtual cable."""

import json
import subprocess
import sys

import pytest

from grasp_core.files import config_dir

# The outer namespace executes, and the inner one perceives. Neither has a way to anything else.
HOSTS = """
set -e
unshare -n sleep 600 & far=$!
trap 'kill $far $nodes; wait' EXIT
until [ "$(readlink /proc/$far/ns/net)" != "$(readlink /proc/$$/ns/net)" ]; do sleep 0.05; done
ip link add near type veth peer name far netns $far
up='ip link set lo up; ip addr add 192.0.2.$1/24 dev $0; ip link set $0 up'
sh -c "$up" near 1
nsenter -t $far -n sh -c "$up" far 2
ROS_STATIC_PEERS=192.0.2.1 nsenter -t $far -n "$@" perceive --cell cell.yaml & nodes=$!
ROS_STATIC_PEERS=192.0.2.2 "$@" trial --cell cell.yaml --out log --json
ip -j -s link show near > cable.json
"""


@pytest.mark.skipif(subprocess.call(["unshare", "-rn", "true"]), reason="no network namespaces")
def test_a_trial_runs_with_its_perception_on_another_host(tmp_path):
    cell = (config_dir() / "cells/sim_ur5.yaml").read_text()
    more = "remote_perception: true\nn: 1\nlayout: packed\nplanner: embedded\n"
    (tmp_path / "cell.yaml").write_text(cell + more)
    command = ["unshare", "-rn", "bash", "-c", HOSTS, "-", sys.executable, "-m", "grasp_bringup"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stdout, done.stderr
    assert json.loads(done.stdout)["successes"] == 1
    assert [path.name for path in (tmp_path / "log/nodes").iterdir()] == ["executor.log"]
    (cable,) = json.loads((tmp_path / "cable.json").read_text())
    assert cable["stats64"]["rx"]["bytes"] > 2 * 640 * 480 * 5  # the frames came this way
