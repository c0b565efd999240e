import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.toolchain import cache


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_concurrent_callers_install_once(tmp_path):
    installed = []
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(lambda _: cache.ensure("tool", ["1"], installed.append), range(8)))
    assert installed == list(folders)
    assert installed[0].parent == tmp_path.resolve() / "rillflow"


def test_other_pins_get_another_folder():
    pins = (["1", "2"], ["12"], ["1", "3"], ["1", "2"])
    assert len({cache.ensure("tool", each, lambda _: None) for each in pins}) == 3


def test_an_interrupted_installation_starts_afresh():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.ensure("tool", [], interrupted)
    folder = cache.ensure("tool", [], lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]


def test_a_failed_step_shows_its_output():
    with pytest.raises(cache.SetupError, match="no space"):
        cache.run([sys.executable, "-c", "raise SystemExit('no ' + 'space')"])
