"""A new method takes one module, `toy.py`, and one line in the table."""

import json
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner

import threadwise as tw
from tests.retraining.forum import coded_forum, forum
from threadwise.cli import app
from threadwise.models.methods import METHODS, Method
from threadwise.site import SITE
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.web import session

TOY = Method("links", "usual", "The usual distance", "tests.retraining.toy")


@pytest.fixture
def toy():
    METHODS.append(TOY)
    yield
    METHODS.remove(TOY)


@pytest.fixture
def models_page(project, monkeypatch):
    """Gives the page as the project's owner sees it, on one of its tabs."""
    owner = add_person(project, "Ada")
    monkeypatch.setattr(session, "signed_in", lambda cookies: owner)
    monkeypatch.setattr(session, "hosting", lambda: SimpleNamespace(project=project))
    monkeypatch.setattr("streamlit.page_link", lambda *args, **kwargs: None)

    def page(tab="Retrain"):
        shown = AppTest.from_file(SITE / "pages/models.py", default_timeout=60)
        shown.session_state["tab"] = tab
        assert not shown.run().exception
        return shown

    return page


def words(page):
    kinds = ("markdown", "caption", "header", "subheader", "info", "success", "warning", "error")
    texts = [x.value for kind in kinds for x in getattr(page, kind)]
    texts += [text for x in (*page.selectbox, *page.multiselect) for text in (x.label, *x.options)]
    return " ".join(texts).replace("\\", "")


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_toy_method_appears_everywhere(toy, project, models_page, tmp_path, monkeypatch):
    monkeypatch.setattr("threadwise.jobs.runner.give_way", lambda: None)
    tw.write(forum(2, first=500), path := tmp_path / "new.jsonl")

    def last_parents(*options):
        lines = command("predict", path, "--only", "links", *options).splitlines()
        return json.loads(lines[-1])["parents"]

    assert last_parents("--link-method", "usual") == ["6"]
    scored = json.loads(command("evaluate", path, "--only", "links", "--json"))["links"]
    assert "usual" in [row["method"] for row in scored]

    add_streams(project, forum(20))
    trained = command(
        "train", "--project", project.folder, "--only", "links", "--link-method", "usual"
    )
    assert "links-1 is now in use" in trained
    assert last_parents("--project", project.folder) == ["5"]

    page = models_page()
    assert TOY.title in next(x for x in page.selectbox if x.label == "Link method").options
    assert f"“{TOY.title}”, trained from scratch" in words(page)


def test_an_old_lack_of_gold_is_not_shown_as_the_present(project, models_page):
    with pytest.raises(tw.ThreadwiseError, match="no gold"):
        tw.retrain(project)
    assert "no gold" in words(models_page())
    add_streams(project, forum(2))
    assert "no gold" not in words(models_page())


def test_with_the_built_in_scheme_off_the_page_speaks_only_of_the_projects_own(
    project, models_page
):
    add_streams(project, coded_forum(8))
    project.configure(codebook=project.settings.codebook.retiring("sentences"))
    tw.retrain(project)
    [codes] = models_page().dataframe
    assert set(codes.value["Code"]) == {"Ask", "Tell", "Thank"}
    assert codes.value["Held out"].sum() == 64
    for tab in ("Retrain", "Versions", "Check-up", "Features", "Encoder", "Compare methods"):
        said = words(models_page(tab)).lower()
        assert [x for x in ("problem", "resolution", "sentence label") if x in said] == [], tab


def test_the_page_offers_the_encoder_and_lets_the_owner_stop_learning(project, models_page):
    page = models_page()
    assert "Download" in [button.label for button in page.button]
    page.toggle(key="learn-by-itself").set_value(False).run()
    assert not project.settings.learn_by_itself
