from email.message import EmailMessage


def mail(id, body="Text", subject="Build", day=1, **headers):
    lines = [
        "From ada at example.org  Mon Jan  1 09:00:00 2024",
        "From: ada at example.org (Ada =?utf-8?Q?L=C3=B6we?=)",
        f"Date: {day} Jan 2024 09:00:00 +0100",
        f"Subject: {subject}",
        f"Message-ID: <{id}>",
        *(f"{name.replace('_', '-')}: {value}" for name, value in headers.items()),
    ]
    return "\n".join([*lines, "", body, "", ""])


def test_body_lines_that_start_with_from(seen):
    box = mail("a", "From here on\nNote: it works\n>From there")
    assert seen(box, "author time text") == [
        ("Ada Löwe", "2024-01-01T08:00:00Z", "From here on\nNote: it works\nFrom there")
    ]


def test_threads_follow_headers_across_files_and_gaps(load):
    first = mail("a") + mail("other", subject="Other", day=2)
    second = (
        mail("b", day=3, In_Reply_To="<a> (Ada's message of Monday)")
        + mail("d", day=4, References="<a> <absent>")
        + mail("e", day=5, subject="[list] Re: Build")
    )
    build, other = load({"2.txt": first, "1.txt": second})
    assert [(m.id, m.parents) for m in build.messages] == [
        *(("a", ()), ("b", ("a",))),
        *(("d", None), ("e", None)),
    ]
    assert (build.title, other.title) == ("Build", "Other")


def test_a_thread_keeps_its_id_when_its_start_turns_up(load):
    reply = mail("b", day=2, In_Reply_To="<a>")
    assert load(reply)[0].id == load(mail("a") + reply)[0].id


def test_html_mail_with_an_attachment(seen, report):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <z@example.org>", "Hi"
    message.set_content("<blockquote>Why?</blockquote><p>Süß</p>", subtype="html", charset="latin1")
    message.add_attachment("log", filename="log.txt")
    assert seen(message.as_bytes(), "author text") == [("Zoë", "> Why?\n\nSüß")]
    assert "attachments" in report.left_out
