"""Several people do everything in any order, and a plain record of what they did is the judge.

The record knows messages by their text and sentences by their words, so it is blind to ids,
positions and boundaries: just what imports and mends change.
"""

import io
from itertools import count, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from threadwise import formats
from threadwise.domain.answers import answers_of
from threadwise.domain.item import PARENTS, Item
from threadwise.domain.layers import ADJUDICATED, GOLD, REFERENCE, Layer, answers_in
from threadwise.domain.scheme import Code, Scheme
from threadwise.domain.stream import Message, Span, Stream
from threadwise.store.activity import messages_left, stream_progress
from threadwise.store.assignments import assign, assignments_of
from threadwise.store.backup import copy_project, opened_unchanged
from threadwise.store.codebook import revise, undo_revision
from threadwise.store.exports import gold_streams
from threadwise.store.import_undo import undo_import
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import add_person
from threadwise.store.project import open_project
from threadwise.store.sharing import Sharing, plan
from threadwise.store.streams import delete_stream, load_streams

PEOPLE = ["Ada", "Bo", "Cy"]
LAYERS = [*map(Layer.of, PEOPLE), ADJUDICATED]
WORDS = [(0, 4), (5, 9), (10, 14)]
ACT = Item("message", scheme="act")

layers, picks = st.sampled_from(LAYERS), st.integers(0, 5)
labels = st.sampled_from(["PROBLEM", "RESOLUTION"])


def post(number, row):
    sentences = tuple(Span(*word, "RESOLUTION" if number % 2 else None) for word in WORDS)
    time = f"2024-01-01T10:{number + 1:02}:00"
    return Message(
        str(row), f"A{number:02}. Two. Six.", f"user{number % 3}", time, sentences=sentences
    )


def words_in(start, end):
    return [word for word in WORDS if start <= word[0] < end]


class Study(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch, self.serial = TemporaryDirectory(), count()
        self.project = open_project(self.folder(), create=True)
        for name in PEOPLE:
            add_person(self.project, name)
        scheme = Scheme("act", (Code("Ask"), Code("Tell")), "message")
        revise(self.project, "Start", lambda book: book.adding(scheme))
        self.rows, self.posted = [0, 1, 2], count(3)
        self.forget()
        self.import_rows()

    def forget(self):
        self.said = {}  # By layer, text and PARENTS, ACT or a word.
        self.texts, self.undoable, self.stream = set(), [], None

    def folder(self):
        return Path(self.scratch.name) / str(next(self.serial))

    def teardown(self):
        self.project.database.close()
        self.scratch.cleanup()

    def import_rows(self):
        messages = tuple(post(number, row) for row, number in enumerate(self.rows))
        gold = self.all_gold()
        add_streams(self.project, [Stream("s", messages)])
        for message in messages:
            self.texts.add(message.text)
            for span in message.sentences:
                self.said[REFERENCE, message.text, (span.start, span.end)] = span.label
        self.reload()
        assert gold.items() <= self.all_gold().items()

    def all_gold(self):
        messages = self.stream.messages if self.stream else ()
        return {message.text: self.standing(message, GOLD) for message in messages}

    def reload(self):
        [self.stream] = load_streams(self.project)

    def message(self, pick):
        return self.stream.messages[pick % len(self.stream.messages)]

    def edit(self, layer, message, item, value, about, meant, step="do"):
        if step == "do":
            before = answers_of(answers_in(message, layer)).get(item)
            if before is None or item.kind == "sentence":
                earlier = before and before.value
                self.undoable.append((layer, message, item, earlier, about, earlier))
        how = {"adjudication": layer == ADJUDICATED, "scheme": item.scheme, "step": step}
        edit = Edit("s", message.id, item.kind, value, item.start, item.end, **how)
        receipt = record(self.project, layer.annotator or "Ada", [edit])
        assert not (receipt.refused or receipt.stale)
        self.said |= {(layer, message.text, key): meant for key in about}
        self.reload()

    @precondition(lambda self: self.stream)
    @rule(layer=layers, pick=picks, back=picks)
    def link(self, layer, pick, back):
        message = self.message(pick)
        parents = self.stream.messages[: self.stream.positions[message.id]][back : back + 1]
        ids, texts = [x.id for x in parents], tuple(x.text for x in parents)
        self.edit(layer, message, PARENTS, ids, [PARENTS], texts)

    @precondition(lambda self: self.stream)
    @rule(layer=layers, pick=picks, code=st.sampled_from(["Ask", "Tell"]))
    def code(self, layer, pick, code):
        self.edit(layer, self.message(pick), ACT, [code], [ACT], (code,))

    @precondition(lambda self: self.stream)
    @rule(layer=layers, pick=st.integers(0, 1), chosen=st.lists(labels, min_size=1, max_size=3))
    def label(self, layer, pick, chosen):
        for span, label in zip(self.message(pick).sentences, chosen, strict=False):
            item = Item("sentence", span.start, span.end)
            self.edit(layer, self.message(pick), item, label, words_in(*item[1:3]), label)
            assert answers_of(answers_in(self.message(pick), layer))[item].value == label

    @initialize(last=layers, chosen=st.lists(labels, min_size=1, max_size=2))
    def begin_with_part_of_a_dispute(self, last, chosen):
        """Few random runs get this far, and it is where a join could make gold."""
        self.label(LAYERS[0], 0, ["PROBLEM"] * 3)
        self.label(last, 0, ["RESOLUTION", *chosen])
        self.label(last, 1, ["PROBLEM"])

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        self.edit(*self.undoable.pop(), step="undo")

    @precondition(lambda self: self.stream)
    @rule(pick=st.integers(0, 1), cuts=st.sets(st.sampled_from([5, 10])))
    def mend(self, pick, cuts):
        message = self.message(pick)
        cut = [[start, end - 1] for start, end in pairwise([0, *sorted(cuts), 15])]
        assert not record(self.project, "Bo", [Edit("s", message.id, "boundaries", cut)]).refused
        self.reload()
        old = {(span.start, span.end) for span in message.sentences}
        for span in answers_in(self.message(pick), GOLD).sentences:
            if (span.start, span.end) not in old:
                words = words_in(span.start, span.end)
                assert {self.gold(message.text, word) for word in words} == {span.label}

    @precondition(lambda self: self.stream)
    @rule(
        overlap=st.sampled_from([0, 1]), tasks=st.sampled_from([("links",), ("sentences", "act")])
    )
    def share_out(self, overlap, tasks):
        everything = {"s": range(len(self.stream.messages))}
        assign(self.project, plan(self.project, Sharing(PEOPLE, tasks, everything, overlap)))

    @rule(removed=st.none() | picks)
    def import_a_later_export(self, removed):
        if removed is not None and len(self.rows) > 3:
            del self.rows[removed % len(self.rows)]
        self.rows.append(next(self.posted))
        self.import_rows()

    @precondition(lambda self: self.stream)
    @rule()
    def import_an_earlier_post_and_undo_that(self):
        stream, queues = self.stream, assignments_of(self.project)
        rows = enumerate([-1, *self.rows])
        longer = Stream("s", tuple(post(number, row) for row, number in rows))
        undo_import(self.project, add_streams(self.project, [longer]).number)
        self.reload()
        assert (self.stream, assignments_of(self.project)) == (stream, queues)

    @precondition(lambda self: self.stream)
    @rule(merge=st.booleans())
    def swap_or_merge_codes_import_and_undo_that(self, merge):
        def changed(act):
            if merge:
                return act.merging("Ask", "Tell")
            return (
                act.changing("Ask", name="x")
                .changing("Tell", name="Ask")
                .changing("x", name="Tell")
            )

        formats.write(gold_streams(self.project), earlier := io.BytesIO())
        revise(self.project, "Change", lambda book: book.changing("act", changed))
        self.import_its_own_export()
        summary = add_streams(self.project, formats.read(io.BytesIO(earlier.getvalue())))
        assert (summary.number, summary.warnings) == (None, [])
        undo_revision(self.project)
        self.reload()

    @precondition(lambda self: self.stream)
    @rule()
    def import_its_own_export(self):
        formats.write(gold_streams(self.project), file := io.BytesIO())
        summary = add_streams(self.project, formats.read(io.BytesIO(file.getvalue())))
        assert (summary.number, summary.warnings) == (None, [])

    @precondition(lambda self: len(self.undoable) > 8)
    @rule()
    def delete(self):
        delete_stream(self.project, "s")
        self.forget()

    @rule()
    def back_up_and_restore(self):
        backup = copy_project(self.project, self.folder())
        backup.database.close()
        self.project.database.close()
        with opened_unchanged(backup.folder) as source:
            self.project = copy_project(source, self.folder())
        assert list(load_streams(self.project)) == list(filter(None, [self.stream]))

    def gold(self, text, key):
        def given(*layers):
            return {self.said.get((layer, text, key)) for layer in layers} - {None}

        found = given(ADJUDICATED) or given(*LAYERS) or given(REFERENCE)
        return found.pop() if len(found) == 1 else None

    def standing(self, message, layer):
        """The project's answers in the record's terms."""
        found = {}
        for item, (value, _) in answers_of(answers_in(message, layer)).items():
            if item == PARENTS:
                value = tuple(self.stream.messages[self.stream.positions[x]].text for x in value)
            found |= dict.fromkeys(words_in(*item[1:3]) if item.end else [item], value)
        return found

    @invariant()
    def no_decision_is_lost_or_moved(self):
        messages = self.stream.messages if self.stream else ()
        assert sorted(message.text for message in messages) == sorted(self.texts)
        for message in messages:
            alone = {(s.start, s.end) for s in message.sentences}.intersection(WORDS)
            for layer in (*LAYERS, REFERENCE):
                standing = self.standing(message, layer)
                for key in (PARENTS, ACT, *alone, *standing):  # A join may set a label aside.
                    assert standing.get(key) == self.said.get((layer, message.text, key))

    @invariant()
    def no_gold_lacks_support(self):
        for message in self.stream.messages if self.stream else ():
            gold = self.standing(message, GOLD)
            for key in (PARENTS, ACT):
                assert gold.get(key) == self.gold(message.text, key)
            for key, value in gold.items():
                assert value in {
                    self.said.get((x, message.text, key)) for x in (*LAYERS, REFERENCE)
                }

    @invariant()
    def progress_equals_the_work_done(self):
        asked = {"links": [PARENTS], "act": [ACT], "sentences": WORDS}
        for part, left in messages_left(self.project, assignments_of(self.project)).items():
            wanted = {key for task in part.tasks for key in asked[task]}
            messages = (self.stream.messages[position] for position in part.positions)
            done = (wanted <= self.standing(m, Layer.of(part.annotator)).keys() for m in messages)
            assert left == len(part.positions) - sum(done)
        for name in PEOPLE if self.stream else ():
            links = stream_progress(self.project, ["s"], name)["s"].tasks.get("links", [0])[0]
            linked = [x for key, x in self.said.items() if key[::2] == (Layer.of(name), PARENTS)]
            assert links == len(linked) - linked.count(None)


TestStudy = Study.TestCase
TestStudy.settings = settings(max_examples=15, stateful_step_count=30)
