import json
import zipfile
from io import BytesIO

import pytest

from tests.retraining.forum import thread
from threadwise.errors import InputError, NotFoundError, ProjectError
from threadwise.manifest import DamagedModelError
from threadwise.models.prediction import Models, predict
from threadwise.models.records import Recipe
from threadwise.retraining.exchange import export_version, import_version
from threadwise.retraining.retrain import retrain
from threadwise.store.versions import (
    activate,
    active_models,
    active_names,
    active_version,
    checksum,
    faults,
    list_versions,
)


def exported(project, name):
    export_version(project, name, file := BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {entry: archive.read(entry) for entry in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file


def test_any_version_can_be_restored(trained):
    retrained = active_models(trained)
    activate(trained, "links-shipped", "sentences-shipped")
    assert active_models(trained) == Models()
    with pytest.raises(NotFoundError):
        activate(trained, "links-1", "links-../../x")
    assert active_version(trained) == "links-shipped+sentences-shipped"
    activate(trained, "links-1", "sentences-1")
    assert active_models(trained) == retrained


def test_an_exported_model_predicts_the_same_in_another_project(first_run, project, run, tmp_path):
    source, file = first_run[0], tmp_path / "model.zip"
    run("models", "--project", source.folder, "--export", "links-1", "--to", file)
    import_version(project, zipped(exported(source, "sentences-1")))
    assert active_version(project) == "links-shipped+sentences-shipped"
    options = ["--import", file, "--use", "links-1", "--use", "sentences-1", "--json"]
    listed = json.loads(run("models", "--project", project.folder, *options).stdout)
    assert listed["active"] == {"links": "links-1", "sentences": "sentences-1"}
    assert listed["versions"]["links-1"]["imported"]
    stream = thread(1000)
    assert predict(stream, active_models(project)) == predict(stream, active_models(source))


def test_files_that_are_not_our_models_are_refused(first_run, project, tmp_path):
    good = exported(first_run[0], "links-1")
    weights = next(name for name in good if name.startswith("model/"))
    record = json.loads(good["version.json"])
    (tmp_path / "model").mkdir()
    (tmp_path / weights).write_bytes(b"junk")
    junk = {"version.json": json.dumps(record | {"checksum": checksum(tmp_path)}), weights: "junk"}
    for file, complaint in [
        (BytesIO(b"not a zip"), "not an exported model"),
        (zipped({}), "not an exported model"),
        (zipped(good | {"model/extra.pkl": ""}), "it holds model/extra.pkl"),
        (zipped(good | {"../outside.json": ""}), "it holds ../outside.json"),
        (zipped(good | {weights: "junk"}), "checksum"),
        (zipped(good | {"version.json": json.dumps(record | {"format": 2})}), "newer release"),
        (zipped(junk | {"seen.json": "[]"}), "cannot run"),
    ]:
        with pytest.raises(InputError, match=complaint):
            import_version(project, file)
    assert list((project.folder / "models").iterdir()) == []
    with pytest.raises(InputError, match="already has that model"):
        import_version(first_run[0], zipped(good))


@pytest.mark.parametrize("file", ["active.json", "links-1/version.json"])
@pytest.mark.parametrize("repair", ["choose", "retrain"])
def test_an_emptied_record_is_named_and_can_be_repaired(trained, file, repair):
    (trained.folder / "models" / file).write_bytes(b"")
    with pytest.raises(ProjectError, match=r"damaged.*models --use"):
        active_models(trained)
    assert "damaged" in faults(trained)[0]
    assert list_versions(trained)[-1].name == "sentences-1"
    if repair == "choose":
        activate(trained, "links-shipped")
    else:
        retrain(trained, Recipe(("links",), link_method="previous"))
    assert active_models(trained).link_folder is None
    assert active_names(trained)["sentences"] == "sentences-1"


def test_a_model_that_changes_on_disk_is_never_served_stale(trained):
    models = active_models(trained)
    assert models.links is models.links
    for file in models.link_folder.iterdir():
        file.write_bytes(b"")
    with pytest.raises(DamagedModelError):
        predict(thread(1000), models)


def test_a_version_whose_encoder_is_not_here_is_set_aside(trained):
    path = trained.folder / "models/sentences-1/version.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"encoder": "some/encoder"}))
    assert active_models(trained).sentence_folder is None
    assert "threadwise download some/encoder" in faults(trained)[0]
