import stat
from pathlib import Path

import pytest

from keras_sscls.core import files, install
from keras_sscls.core.errors import SsclsError


def test_a_rewritten_file_keeps_its_permissions_and_its_link(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real.name)
    files.write_text(link, "new")
    assert (link.is_symlink(), real.read_text()) == (True, "new")
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


def test_a_read_only_file_stays_so(tmp_path):
    path = tmp_path / "a.csv"
    path.touch(0o444)
    files.write_text(path, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o444)


def test_on_windows_a_file_that_is_in_use_is_refused_before_the_work(tmp_path, monkeypatch):
    def in_use(*args):
        raise PermissionError

    path = tmp_path / "a.xlsx"
    path.write_text("old")
    monkeypatch.setattr(install, "ON_WINDOWS", True)
    files.check_writable(path)
    assert path.read_text() == "old"
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", in_use)
        with pytest.raises(SsclsError, match="open in a program such as Excel"):
            files.check_writable(path)
