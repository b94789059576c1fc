"""A project's own schemes in the editor, from two coders' keys to an equal imported project."""

import pytest
from playwright.sync_api import expect

from tests.browser.editor import Editor, address
from tests.builders import stream_of
from threadwise.domain.answers import answers_of
from threadwise.domain.layers import GOLD, Layer, answers_in
from threadwise.domain.scheme import Code, Scheme
from threadwise.store.codebook import revise
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.store.project import open_project
from threadwise.store.streams import load_stream

pytestmark = pytest.mark.usefixtures("no_encoder")

POSTS = (
    {"author": "ann", "text": "Should we move the meeting? Friday is bad."},
    {"author": "bob", "text": "Yes, Monday suits me."},
    {"author": "cy", "text": "No, keep it."},
)
SCHEMES = (
    Scheme("Move", (Code("Claim", "c"), Code("Ask", "a")), "sentence"),
    # "a" is in two schemes: the one that has the turn gets it.
    Scheme("Stance", (Code("Agree", "a"), Code("Object", "o"), Code("Doubt", "d")), "link"),
    Scheme("Topic", (Code("Time", "t", "When to meet."), Code("Place", "p")), "message", True),
)


def prepare(project, schemes):
    add_person(project, "Olga")
    project.configure(learn_by_itself=False)
    add_streams(project, [stream_of(*POSTS)])
    revise(project, "Off", lambda book: book.retiring("sentences"))
    for scheme in schemes:
        revise(project, "Add", lambda book, scheme=scheme: book.adding(scheme))


def codes(project, layer):
    """Each message's codes, as "Scheme place: Code, Code"."""
    return [
        {
            f"{item.scheme} {item.parent or item.start}: {', '.join(answer.value)}"
            for item, answer in answers_of(answers_in(message, layer)).items()
            if item.is_coded
        }
        for message in load_stream(project, "s").messages
    ]


def test_two_coders_a_changing_codebook_adjudication_and_a_round_trip(
    project, serve, visit, run, tmp_path
):
    prepare(project, SCHEMES)
    server = serve(project)
    ada, bo = (Editor(visit(server, name, address("s"))) for name in ("Ada", "Bo"))
    ada.press("a c t p Space").shows(".heading", "Only the parent is left")
    ada.press("Enter").is_at(1).press("c 1 a t Space").is_at(2)
    ada.press("c 2 d Shift+X").shows("dialog", "Stream complete")
    bo.press("a c t Enter").is_at(1).saved().page.context.set_offline(True)
    bo.press("a 1 o t Space").is_at(2)

    def change(task, how):
        revise(project, "Change", lambda book: book.changing(task, how))

    change("Move", lambda scheme: scheme.changing("Ask", name="Question", key="q"))
    change("Stance", lambda scheme: scheme.merging("Doubt", "Object"))
    revise(project, "Rename", lambda book: book.renaming("Topic", "Subject"))
    bo.page.context.set_offline(False)
    bo.saved().page.evaluate("dispatchEvent(new Event('focus'))")
    bo.page.get_by_role("button", name="Use the new one").click()
    bo.shows(".palette", "Question").ready().is_at(2).press("c 2 o Shift+X").saved()
    assert codes(project, Layer.of("Bo"))[1] == {
        "Move 0: Question",
        "Stance 0: Object",
        "Subject 0: Time",
    }
    bo.press("Escape ?").shows("dialog", "No code applies").press("Escape Shift+I")
    bo.shows("dialog", "When to meet.")
    assert not {"problem", "resolution"} & set(bo.root.inner_text().lower().split())

    olga = Editor(visit(server, "Olga", "/adjudicate")).shows(".count", "0 of 3 settled").is_at(0)
    olga.shows(".heading", "differ on Subject").page.locator(".card", has_text="Place").click()
    olga.shows(".heading", "differ on Stance").press("a").shows(".heading", "differ on Move")
    olga.press("c").shows("dialog", "Stream complete")
    assert codes(project, GOLD) == [
        {"Move 0: Question", "Move 28: Claim", "Subject 0: Time, Place"},
        {"Move 0: Claim", "Stance 0: Agree", "Subject 0: Time"},
        {"Move 0: Claim", "Stance 0: Object", "Subject 0: "},
    ]

    exported = run("export", "--project", project.folder).stdout
    (tmp_path / "study.jsonl").write_text(exported, "utf-8")
    run("import", tmp_path / "study.jsonl", "--project", tmp_path / "copy")
    copy = open_project(tmp_path / "copy")
    assert load_stream(copy, "s") == load_stream(project, "s")
    assert copy.settings.codebook == project.settings.codebook
    copy.database.engine.dispose()


def test_link_types_suggestions_and_thirty_codes(project, serve, visit):
    many = Scheme("Act", tuple(Code(f"Act {n}") for n in range(30)), "message")
    prepare(project, [SCHEMES[1], many])
    editor = Editor(visit(serve(project), "Ada", address("s", message="1")))
    page, model = editor.page, {"name": "first", "code": "Agree"}
    expect(editor.root.locator(".tag[data-source=suggested]")).to_have_count(0)

    def with_types(request):
        answer = request.fetch().json() | {"model": model["name"]}
        for each in answer["suggestions"]:
            each["answers"] = {"parents": [0], "link:0@Stance": [model["code"]]}
        request.fulfill(json=answer)

    page.route("**/suggestions?*", with_types)
    page.route("**/pulse?*", lambda x: x.fulfill(json=x.fetch().json() | {"model": model["name"]}))
    page.reload()
    editor.ready().work_on("Stance").shows("[data-position='0'] .tag", "Agree")
    model.update(name="second", code="Object")
    page.evaluate("dispatchEvent(new Event('focus'))")
    editor.shows("[data-position='0'] .tag", "Object").press("Enter").is_at(2)
    editor.press("d").shows("dialog").press("Escape ArrowUp ArrowDown").saved()
    assert codes(project, Layer.of("Ada"))[1:] == [{"Stance 0: Agree"}, {"Stance 0: Doubt"}]

    # Another parent takes the type away, and undo brings both back.
    editor.press("1").shows("[aria-current] .tag", "Stance?").press("Control+z").saved()
    assert codes(project, Layer.of("Ada"))[2] == {"Stance 0: Doubt"}

    last = project.settings.codebook.scheme("Act").codes[-1]
    editor.work_on("Act").press("Shift+K").shows(".scheme[aria-pressed=true]", "Stance")
    editor.press("Shift+K")
    expect(page.get_by_role("button", name=last.name)).to_be_in_viewport()
    editor.press(f"Shift+{last.key}").saved()
    assert f"Act 0: {last.name}" in codes(project, Layer.of("Ada"))[2]
