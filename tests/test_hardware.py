import os

import pytest

from keras_sscls import hardware
from keras_sscls.system import machine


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
    monkeypatch.setattr(machine, "_CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr(hardware, "_tensorflow_gpu", lambda: capability and ("card", capability))
    monkeypatch.setenv("XLA_FLAGS", "--own")
    assert expected in str(hardware.detect("auto"))
    hardware.detect("float32")
    onednn = ["--xla_cpu_experimental_onednn_custom_call=true"] * ("bf16" in flags)
    assert os.environ["XLA_FLAGS"].split() == ["--own", *onednn]
