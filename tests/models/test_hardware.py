import importlib.util
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import tensorflow as tf

from keras_sscls.core import machine
from keras_sscls.models import hardware


@pytest.mark.parametrize(
    ("flags", "capability", "expected"),
    [
        ("avx2 avx512f", None, "CPU, precision float32"),
        ("avx2 amx_bf16", None, "CPU, precision bfloat16"),
        ("avx2 amx_bf16", 7, "GPU (card), precision float32"),
        ("avx2", 9, "GPU (card), precision bfloat16"),
    ],
)
def test_auto_precision_follows_the_hardware(tmp_path, monkeypatch, flags, capability, expected):
    (tmp_path / "cpuinfo").write_text(f"flags : {flags}\n")
    monkeypatch.setattr(machine, "CPU_INFO", tmp_path / "cpuinfo")
    cards = [SimpleNamespace(name="GPU:0")] * bool(capability)
    details = {"device_name": "card", "compute_capability": (capability, 0)}
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: cards)
    monkeypatch.setattr(tf.config.experimental, "get_device_details", lambda card: details)
    monkeypatch.setenv("XLA_FLAGS", "--own")
    assert expected in str(hardware.detect("auto"))
    hardware.detect("float32")
    onednn = ["--xla_cpu_experimental_onednn_custom_call=true"] * ("bf16" in flags)
    assert os.environ["XLA_FLAGS"].split() == ["--own", *onednn]


@pytest.mark.parametrize(
    ("driver", "bus", "libraries", "visible", "cause"),
    [
        ("echo GPU 0: Card", False, False, None, ".[gpu]"),
        ("echo GPU 0: Card", False, True, None, "TF_CPP_MIN_LOG_LEVEL=0"),
        ("echo GPU 0: Card", False, True, "7", "CUDA_VISIBLE_DEVICES=7"),
        ("exit 9", True, True, None, "nvidia-smi"),
        (None, True, False, None, "nvidia-smi"),
        ("echo GPU 0: Card", True, False, "", None),
        (None, False, False, None, None),
    ],
)
def test_an_unused_card_is_explained_once(
    tmp_path, monkeypatch, capsys, driver, bus, libraries, visible, cause
):
    if driver:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{driver}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    (tmp_path / "slot").mkdir()
    (tmp_path / "slot" / "vendor").write_text("0x10de\n" if bus else "0x8086\n")
    (tmp_path / "slot" / "class").write_text("0x030200\n")
    monkeypatch.setattr(machine, "PCI_DEVICES", tmp_path)
    monkeypatch.setattr(machine.metadata, "distributions", lambda name: [name] * libraries)
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [])
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    fresh = importlib.util.module_from_spec(hardware.__spec__)  # as in a new process
    hardware.__spec__.loader.exec_module(fresh)
    assert [fresh.detect("float32").device for _ in range(2)] == ["CPU", "CPU"]
    said = capsys.readouterr().err.splitlines()
    assert [cause in line for line in said] == ([True] if cause else [])


@pytest.mark.parametrize(("own", "expected"), [(None, "true"), ("false", "false")])
def test_memory_growth_is_set_before_tensorflow_loads(own, expected):
    name = "TF_FORCE_GPU_ALLOW_GROWTH"
    env = {k: v for k, v in os.environ.items() if k != name} | ({name: own} if own else {})
    code = f"import os, sys, keras_sscls; print(os.environ['{name}'], 'tensorflow' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert printed.split() == [expected, "False"]
