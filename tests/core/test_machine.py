import sys

import pytest

from keras_sscls.core import machine


@pytest.mark.parametrize(
    ("driver", "library", "visible", "expected"),
    [
        ("echo GPU 0: Card", "site/nvidia/cudnn/lib/libcudnn.so.9", None, True),
        ("echo GPU 0: Card", "conda/lib/libcudnn.so.9", "0", True),
        ("echo GPU 0: Card", "site/nvidia/cudnn/lib/libcudnn.so.9", "", False),
        ("echo GPU 0: Card", "site/nvidia/cublas/lib/libcublas.so.12", None, False),
        ("exit 9", "site/nvidia/cudnn/lib/libcudnn.so.9", None, False),
    ],
)
def test_a_gpu_counts_with_its_driver_and_cudnn(
    tmp_path, monkeypatch, driver, library, visible, expected
):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{driver}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    (tmp_path / library).parent.mkdir(parents=True)
    (tmp_path / library).touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "path", [str(tmp_path / "site")])
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "conda"))
    monkeypatch.setattr("ctypes.util.find_library", lambda name: None)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert machine.has_gpu() is expected


@pytest.mark.parametrize(("asked", "expected"), [("77", 77), ("0", None), ("4,2", None)])
def test_omp_num_threads_limits_the_threads(monkeypatch, asked, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert machine.threads_allowed() == (expected or machine.processor().cores)
