import json
import shutil

import numpy as np
import pytest

from threadwise import encoder, sentences
from threadwise.encoder.installed import folder_of

TEXTS = ["the printer jams", "again"]


def test_a_download_by_name_contacts_the_hub_once(hub, run):
    run("download", "someone/tiny")
    requests = len(hub)
    assert "is ready" in run("download", "someone/tiny").stdout
    assert encoder.load("someone/tiny").embed(TEXTS).shape == (2, 16)
    assert len(hub) == requests > 0
    assert all("someone/tiny" in path for path in hub)


def test_wrong_files_are_refused_and_the_small_models_work_without_the_hub(hub, run, tmp_path):
    refused = run("download", check=False)
    assert refused.returncode and "checksum" in refused.stderr and "small models" in refused.stderr
    assert [path.suffix for path in (tmp_path / "encoders").iterdir()] in ([], [".lock"])

    hub.clear()
    (thread := tmp_path / "thread.csv").write_text("author,text\nA,It jams.\nB,Clean it.\n")
    assert json.loads(run("predict", thread).stdout.splitlines()[1])["sentences"][0]["label"]
    assert sentences.load().method == "stacked"
    with pytest.raises(encoder.EncoderError, match="Run `threadwise download`"):
        sentences.load("encoder")
    assert hub == []


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
@pytest.mark.parametrize("share_kept", [0.5, None])
def test_a_file_that_is_cut_short_or_absent_installs_nothing(tiny, file, share_kept):
    content = (tiny / file).read_bytes()
    (tiny / file).unlink()
    if share_kept:
        (tiny / file).write_bytes(content[: int(share_kept * len(content))])
    with pytest.raises(encoder.EncoderError, match="Nothing was changed"):
        encoder.download(str(tiny))
    assert not encoder.is_downloaded(str(tiny))


def test_what_a_killed_download_left_is_not_used_and_not_in_the_way(tiny):
    left = folder_of(str(tiny)).with_suffix(".partial")
    shutil.copytree(tiny, left)
    assert not encoder.is_downloaded(str(tiny))
    encoder.download(str(tiny))
    assert encoder.is_downloaded(str(tiny)) and not left.exists()


def test_a_damaged_encoder_is_named_and_repaired(tiny):
    graph = encoder.download(str(tiny)) / "model.onnx"
    graph.write_bytes(b"x" * graph.stat().st_size)
    with pytest.raises(encoder.EncoderError, match="to repair it"):
        encoder.load(str(tiny))
    graph.write_bytes(b"x")
    assert not encoder.is_downloaded(str(tiny))
    encoder.download(str(tiny))
    assert encoder.load(str(tiny)).dimensions == 16


def test_a_folder_may_hold_an_onnx_graph_and_say_how_it_is_pooled(tiny, tmp_path):
    built = encoder.download(str(tiny))
    by_mean = encoder.load(str(tiny)).embed(TEXTS)
    for name, first in (("mean", False), ("first", True)):
        (folder := tmp_path / name / "1_Pooling").mkdir(parents=True)
        (folder / "config.json").write_text(json.dumps({"pooling_mode_cls_token": first}))
        for file in ("model.onnx", "tokenizer.json"):
            shutil.copy(built / file, folder.parent)
        encoder.download(str(folder.parent))
        assert np.allclose(encoder.load(str(folder.parent)).embed(TEXTS), by_mean) != first


def test_the_stock_encoder_installs_from_a_copy(downloaded, request, run):
    copy = folder_of(encoder.STOCK)
    request.getfixturevalue("no_encoder")
    run("download", "--from", copy)
    assert len(list(folder_of(encoder.STOCK).glob("tuned-*.onnx"))) == 1
    assert sentences.load().method == "encoder"
