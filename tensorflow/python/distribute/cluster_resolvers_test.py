import json

import pytest

import tensorflow as tf
from tensorflow.distribute import cluster_resolver

CLUSTER = {"chief": ["a:1"], "worker": ["b:2", "c:3"]}


def test_simple_resolver():
    cluster = tf.train.ClusterSpec(CLUSTER)
    resolver = cluster_resolver.SimpleClusterResolver(
        cluster, "m:0", "worker", 0, num_accelerators={"GPU": 2}, rpc_layer="grpc"
    )
    assert isinstance(resolver, cluster_resolver.ClusterResolver)
    assert (resolver.master(), resolver.master("worker", 1)) == ("grpc://m:0", "grpc://c:3")
    assert (resolver.cluster_spec(), resolver.num_accelerators()) == (cluster, {"GPU": 2})
    with pytest.raises(TypeError, match="ClusterSpec"):
        cluster_resolver.SimpleClusterResolver(CLUSTER)


def test_tf_config(monkeypatch):
    resolver = cluster_resolver.TFConfigClusterResolver()
    assert (resolver.task_type, resolver.task_id, resolver.master()) == (None, None, "")
    config = {"cluster": CLUSTER, "task": {"type": "worker", "index": "1"}, "rpc_layer": "grpc"}
    monkeypatch.setenv("TF_CONFIG", json.dumps(config))
    assert (resolver.task_type, resolver.task_id, resolver.master()) == ("worker", 1, "grpc://c:3")
    assert resolver.cluster_spec().as_dict() == CLUSTER and not resolver.is_chief
    assert cluster_resolver.TFConfigClusterResolver("chief", 0).is_chief


@pytest.mark.parametrize("names", ["PMI_RANK PMI_SIZE", "SLURM_PROCID SLURM_STEP_NUM_TASKS"])
def test_a_launcher_fills_in_what_tf_config_lacks(monkeypatch, names):
    for name, value in zip(names.split(), "13"):
        monkeypatch.setenv(name, value)
    resolver = cluster_resolver.TFConfigClusterResolver()
    assert (resolver.task_type, resolver.task_id, resolver.is_chief) == ("worker", 1, False)
    assert resolver.cluster_spec().num_tasks("worker") == 3
    monkeypatch.setenv("TF_CONFIG", json.dumps({"cluster": CLUSTER}))
    assert (resolver.task_type, resolver.task_id) == ("worker", 0)
