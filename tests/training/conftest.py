import pytest

from training.trials import Recorder


@pytest.fixture
def recorder():
    Recorder.fits.clear()
    return {"class": "training.trials.Recorder"}
