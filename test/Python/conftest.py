import importlib.util
import itertools
import textwrap

import pytest

_numbers = itertools.count()


@pytest.fixture
def load(tmp_path):
    """Gives the module with this text, from a file, since `jit` reads the source."""

    def load(text):
        path = tmp_path / f"module{next(_numbers)}.py"
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load


def pytest_addoption(parser):
    parser.addoption("--programs", type=int, default=120, help="how many to generate")
    parser.addoption("--first-seed", type=int, default=0, help="of the programs")
    parser.addoption(
        "--type-samples", type=int, default=5, help="combinations for each operator"
    )
