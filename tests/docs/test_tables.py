import shutil

from docs.results import refresh
from keras_sscls.experiments import experiment, grid
from keras_sscls.experiments.records import Records


def test_the_manuals_tables_are_the_output_of_reproduce(tmp_path):
    copy = tmp_path / "results"
    shutil.copytree(refresh.RESULTS, copy, ignore=shutil.ignore_patterns("runs"))
    stale = [page.name for page in copy.glob("*.md") if refresh.refreshed(page) != page.read_text()]
    assert stale == [], "run `make results`"


def test_the_records_are_those_of_the_built_in_experiments():
    folder = refresh.RESULTS / "reproduce" / "records"
    records = Records(folder)
    used = {
        records.path_of(trial)
        for name in experiment.names()
        for row in grid.lay_out(experiment.read(name), records, {}).rows
        if not row.plan.optional
        for trial in row.trials
    }
    assert used == set(folder.iterdir())
