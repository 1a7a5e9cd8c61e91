import onnx
import pytest

from mien.datasets.adapt import check_adaptable, try_adapting
from mien.datasets.adapt_examples import Examples, Quota
from mien.errors import MienError
from mien.models.catalogue import choose_model
from mien.models.loading import load
from mien.people.judging import Pairs
from tests.support.networks import patterns, tiny_network


def faces(seed, people, each, cast):
    return Examples(*patterns(seed, people, each, side=112, cast=cast))


def as_choice(network, path, scaling=""):
    onnx.save(network, path)
    return choose_model(f"{path}{scaling}")


def accepted(choice, examples):
    vectors = load(choice).embedder.embed(list(examples.crops))
    return Pairs.of(vectors, examples.labels).accepted()


@pytest.fixture
def tiny(tmp_path):
    return as_choice(tiny_network(112), tmp_path / "tiny.onnx", "@0,1")


@pytest.mark.parametrize("steps", [0, 5])
def test_the_result_is_a_model_file_that_can_be_adapted_again(tiny, tmp_path, steps):
    trial = try_adapting(tiny, faces(0, 24, 5, cast=25), None, steps=steps)
    assert trial.after > trial.before
    once = as_choice(trial.network, tmp_path / "once.onnx")
    assert once.thresholds.identify >= load(tiny).thresholds.identify
    unseen = faces(1, 20, 3, cast=25)
    assert accepted(once, unseen) > accepted(tiny, unseen)
    again = try_adapting(once, faces(2, 24, 5, cast=40), None, steps=steps)
    assert accepted(as_choice(again.network, tmp_path / "twice.onnx"), unseen) > accepted(
        tiny, unseen
    )


def test_labels_that_mean_nothing_are_not_learnt_from(tiny):
    assert (
        try_adapting(
            tiny, Examples(faces(0, 120, 1, 0).crops, faces(0, 24, 5, 0).labels), None, steps=0
        ).network
        is None
    )


def test_a_network_that_cannot_be_trained_still_gets_the_last_step(tmp_path, caplog):
    choice = as_choice(tiny_network(112, "LeakyRelu"), tmp_path / "odd.onnx", "@0,1")
    assert try_adapting(choice, faces(0, 24, 5, cast=25), faces(1, 40, 2, cast=0)).before > 0
    assert "LeakyRelu" in caplog.text


def test_what_cannot_be_adapted_is_refused(tiny):
    with pytest.raises(MienError, match=r"at least 6 people .* there are 5"):
        try_adapting(tiny, faces(0, 5, 3, cast=0), None)
    with pytest.raises(MienError, match="classic"):
        check_adaptable(choose_model("classic"))


def test_a_quota_prefers_people_with_pairs():
    chosen = Quota(total=6, each=2).of({"a": [1], "b": [1, 2, 3], "c": [1], "d": [1, 2], "e": [1]})
    assert sorted(map(len, chosen.values())) == [1, 1, 2, 2]
