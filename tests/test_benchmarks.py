import pytest

from tests import support

BENCHMARKS = support.ROOT / "benchmarks"


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)


def test_each_ratio_comes_from_one_round():
    import bench_tables

    def timed(baseline, ours):
        results = {"transformers": {"seconds": baseline}, "tensorflow": {"seconds": ours}}
        return {"benchmark": "mr", "results": results}

    step = {"benchmark": "step", "results": {"PyTorch": {"rate": 10}, "jax": {"rate": 25}}}
    assert list(bench_tables.training([timed(30, 10), timed(10, 20), timed(40, 40), step]))[2:] == [
        "| `train` on MR | transformers | 1.00 (0.500 to 3.00) |  | 3 |",
        "| a `words` train step | PyTorch |  | 2.50 | 1 |",
    ]


def test_a_ratio_states_what_it_cost():
    import bench_tables

    trained = {"transformers": {"seconds": 3, "test": 0.9}, "jax": {"seconds": 2, "test": 0.88}}
    baselines = ("ONNX Runtime float32", "ONNX Runtime int8", "matrix product")
    predicted = {baseline: {"seconds": 4} for baseline in baselines}
    predicted["int8"] = {"seconds": 2, "same labels": 0.985}
    records = [
        {"benchmark": "mr", "results": trained},
        {"benchmark": "predict", "results": predicted},
    ]
    table = "\n".join([*bench_tables.training(records), *bench_tables.prediction(records)])
    assert "| 1.50; accuracy -2.0 |" in table
    assert "| 2.00; keeps 98.50% |" in table


def test_the_students_table_and_chart_are_of_rates_and_of_every_round(tmp_path):
    import bench_chart
    import bench_tables

    def measured(accuracy):
        results = {name: {"seconds": 10, "count": 500} for name in bench_tables.SYSTEMS}
        results |= {f"{name} on mr": {"seconds": 1, "test": accuracy} for name in results}
        return {
            "benchmark": "student",
            "results": results | {"default": {"seconds": 20, "count": 50}},
        }

    records = [measured(0.8), measured(0.9)]
    assert "| sscls distill |  | 85.0 |  | 50 |" in bench_tables.students(records)
    assert "sentences | default | 20.0 | 2 |" in "".join(bench_tables.prediction(records))
    bench_chart.draw(records, tmp_path / "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_flops_are_those_of_a_blocks_products():
    from flops import block_flops

    n, width, inner = 7, 12, 20
    products = [(n, width, 3 * width), (n, width, n), (n, n, width), (n, width, width)]
    products += [(n, width, inner), (n, inner, width)]
    counted = block_flops({"width": width, "intermediate_size": inner}, [n, n])
    assert counted == 2 * sum(2 * a * b * c for a, b, c in products)


@pytest.mark.slow
def test_the_gpu_benchmark_needs_only_keras_on_jax():
    absent = ["tensorflow", "keras_hub", "pydantic", "yaml", "sklearn", "safetensors", "click"]
    absent += ["tokenizers", "sentencepiece"]
    code = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({absent}));"
        "runpy.run_path('gpu.py', run_name='__main__')"
    )
    printed = support.python(code, "--blocks", 1, "--steps", 1, env=support.JAX, cwd=BENCHMARKS)
    results = support.json_lines(printed)
    assert [result["model"] for result in results] == ["darlm", "sdla"]
    assert all(0 < result["relative_loss_gap"] < 0.03 for result in results)


def test_a_round_is_kept_for_one_cpu_only():
    import bench

    assert bench.fingerprint("one") == bench.fingerprint("one") != bench.fingerprint("other")
