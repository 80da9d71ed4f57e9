import gzip
import json
import mailbox
from email import policy
from email.message import EmailMessage

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls import SsclsError
from keras_sscls.data import readers
from keras_sscls.data.text.clean_up import cleaned
from tests import support
from tests.support.saving import pairs

FRENCH = "Où est ma carte ? Je suis très déçu, le café était fermé à côté de l'hôtel."
RUSSIAN = "Здравствуйте, моя карта не работает, и деньги списали дважды. Помогите мне, пожалуйста."
OLE = b"\xd0\xcf\x11\xe0" + bytes(100)


def message(subject="Hi", body="my pear", **how):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Message-ID"] = "Zoë <z@example.org>", subject, "<1@x>"
    mail["Date"] = "Mon, 05 Jan 2026 10:00:00 +0100"
    if body is not None:
        mail.set_content(body, **how)
    return mail


def as_mbox(path, messages):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    box = mailbox.mbox(path)
    for each in messages:
        box.add(each)
    box.close()
    return path.read_bytes()


@pytest.fixture(scope="module")
def text_of(reading):
    return lambda content, name="a.eml": reading(bytes(content), name).records[0].sentences[0]


@given(
    st.text("aé€ =?_", min_size=1, max_size=120).map(lambda text: " ".join(f"x{text}y".split())),
    st.text("aé€ =.>\n", max_size=200).map(lambda text: f"x{text}y"),
    st.sampled_from(["utf-8", "cp1252", "iso-8859-15"]),
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
    st.sampled_from([policy.default, policy.SMTP]),
    st.sampled_from([b"", b"\xef\xbb\xbf"]),
)
def test_a_message_reads_back(text_of, subject, body, charset, cte, line_ends, bom):
    content = message(subject, body, charset=charset, cte=cte).as_bytes(policy=line_ends)
    own_subject, _, own_body = text_of(bom + content).partition("\n\n")
    assert (own_subject.replace(" ", ""), own_body) == (subject.replace(" ", ""), body)


@pytest.mark.parametrize(
    ("text", "written", "named"),
    [
        (FRENCH, "utf-8", "iso-8859-1"),
        (FRENCH, "cp1252", "utf-8"),
        (FRENCH, "cp1252", "us-ascii"),
        ("“5 €”", "cp1252", "iso-8859-1"),
        (RUSSIAN, "koi8-r", "koi8-r"),
        (RUSSIAN, "cp1251", "x-unknown"),
        ("カードが届かない", "iso-2022-jp", "ISO-2022-JP"),
        ("plain", "ascii", "base64"),
        (RUSSIAN, "utf-8", "koi8-r"),
        ("谢谢", "gb2312", "gb2312"),  # valid UTF-8 too
        ("Teşekkür", "iso-8859-9", "iso-8859-9"),
        ("我的銀行卡还没有收到。请帮我查一下订单。", "gbk", "gb2312"),
        ("①カードが届かないので、確認してください。", "cp932", "shift_jis"),
        ("똠방각하 카드가 아직 도착하지 않았습니다.", "cp949", "ks_c_5601-1987"),
    ],
)
def test_a_charset_may_be_wrong(text_of, text, written, named):
    content = f"Content-Type: text/plain; charset={named}\n\n{text}\n"
    assert text_of(content.encode(written)) == text


def test_a_transfer_encoding_may_be_untidy(text_of):
    assert text_of(b"Subject: Hi\nContent-Transfer-Encoding: BASE64 \n\ncGVhcg==") == "Hi\n\npear"


def test_subjects(text_of):
    assert text_of(b"Subject: =?iso-8859-1?Q?caf=E9?=\n =?utf-8?B?IOKCrA==?=\n\nx") == "café €\n\nx"
    raw = "Subject: Re: café\nContent-Type: text/plain; charset=latin-1\n\nx"
    for encoding in ("latin-1", "utf-8", "utf-16"):
        assert text_of(raw.encode(encoding)) == "Re: café\n\nx"


@pytest.mark.parametrize(("plain", "shown"), [("my pear", "my pear"), (" \n", "a saw & more")])
def test_the_plain_part_is_read_unless_it_is_empty(text_of, plain, shown):
    mail = message(body=plain)
    mail.add_alternative("<style>p{}</style><p>a <b>saw</b> &amp; more</p>", subtype="html")
    mail.add_attachment("a log", filename="log.txt")
    mail.add_attachment("a note", filename="note.txt", disposition="inline")
    mail.add_attachment(b"%PDF", "application", "pdf", filename="a.pdf")
    assert text_of(mail) == f"Hi\n\n{shown}"


def test_flowed_lines_are_joined_and_quotes_are_kept(text_of):
    head = b"Content-Type: text/plain; format=flowed%s\r\n\r\n"
    body = b"my \r\npear\r\n From me\r\n> old \r\n> text \r\n-- \r\nZoe"
    assert text_of(head % b"" + body) == "my pear\nFrom me\n> old text \n-- \nZoe"
    assert text_of(head % b"; DelSp=Yes" + b"pe \r\nar") == "pear"


@pytest.mark.parametrize(
    ("own", "disposition", "body"),
    [
        ("see this", "inline", "see this\n\nOld\n\nmy pear"),
        ("see this", "attachment", "see this"),
        ("", "attachment", "Old\n\nmy pear"),
    ],
)
def test_a_forwarded_message(text_of, own, disposition, body):
    mail = message("Fwd: Old", own)
    mail.add_attachment(message("Old"), disposition=disposition)
    assert text_of(mail) == f"Fwd: Old\n\n{body}"


def test_a_message_with_no_text_part_or_a_broken_one_gets_a_note(reading):
    corpus = reading(bytes(message(body=b"GIF", maintype="image", subtype="gif")), "a.eml")
    assert pairs(corpus) == [("Hi", None)]
    assert "no text part" in corpus.notes[0]
    mail = message()
    mail.add_attachment(bytes(900), "image", "gif")
    corpus = reading(bytes(mail)[:-400], "a.eml")
    assert pairs(corpus) == [("Hi\n\nmy pear", None)]
    assert "cut off" in corpus.notes[0]


@given(st.data())
def test_no_damage_ends_in_a_traceback(reading, data):
    mail = message("é" * 50, FRENCH, cte="base64")
    mail.add_alternative("<p>é</p>", subtype="html")
    mail.add_attachment(message(), filename="é.eml", disposition="inline")
    for number, part in enumerate(part for part in mail.walk() if part.is_multipart()):
        part.set_boundary(f"part{number}")
    content = bytes(mail)
    for _ in range(4):
        at, junk = data.draw(st.integers(0, len(content))), data.draw(st.binary(max_size=4))
        content = content[:at] + junk + content[at + data.draw(st.integers(0, 30)) :]
    [document] = reading(content, "a.eml", format="eml").records
    json.dumps(document.to_dict(), ensure_ascii=False).encode()


def test_a_message_that_cannot_be_parsed_spoils_no_other(reading):
    garbled = "Content-Type: text/plain; name*0=a; name*=b\n\nx"
    corpus = reading(f"From -\n{garbled}\nFrom -\nSubject: Hi\n\ny\n", "a.mbox")
    assert pairs(corpus) == [("", None), ("Hi\n\ny", None)]
    assert "damaged" in corpus.notes[0]


def test_a_bare_text_stays_whole(text_of):
    assert text_of(b"Note: it broke\nagain\n") == "Note: it broke\nagain"


@pytest.mark.parametrize(
    ("name", "line_end"), [("in.mbox", b"\r"), ("in.mbox.gz", b"\n"), ("Inbox", b"\r\n")]
)
def test_a_mailbox_has_a_row_a_message(reading, tmp_path, name, line_end):
    bodies = ["a\n\nFrom me, on Mon Jan 5 10:00:00 2026", "> b\n\nFrom here on"]
    content = as_mbox(tmp_path / "box", [message(body=body) for body in bodies])
    content = content.replace(b">From here", b"From here").replace(b"\n", line_end)
    corpus = reading(gzip.compress(content) if name.endswith("gz") else content, name)
    assert pairs(corpus) == [(f"Hi\n\n{body}", None) for body in bodies]
    assert [document.id for document in corpus.records] == [f"{name}#1", f"{name}#2"]


def test_a_folder_of_mail_for_each_label(tmp_path, fake_run):
    root = tmp_path / "mail"
    as_mbox(root / "fruit" / "old.mbox", [message(), message("Re: Hi")])
    (root / "tool").mkdir()
    (root / "tool" / "1.EML").write_bytes(bytes(message(body="my saw", cte="base64")))
    (root / "tool" / "2.txt").write_text("a saw")
    assert pairs(readers.read(root, readers.ReadOptions())) == [
        ("Hi\n\nmy pear", "fruit"),
        ("Re: Hi\n\nmy pear", "fruit"),
        ("Hi\n\nmy saw", "tool"),
        ("a saw", "tool"),
    ]
    assert (
        json.loads(support.run("evaluate", fake_run, "--data", root, "--json").stdout)["accuracy"]
        == 1
    )
    support.run("predict", fake_run, root / "fruit", "--out", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").iloc[1, :7].to_dict() == {
        "id": "old.mbox#2",
        "subject": "Re: Hi",
        "from": "Zoë <z@example.org>",
        "date": "2026-01-05T10:00:00+01:00",
        "message_id": "<1@x>",
        "text": "Re: Hi\n\nmy pear",
        "predicted_label": "fruit",
    }


def test_a_message_on_standard_input():
    [line] = support.json_lines(support.run("data", "convert", "-", stdin=bytes(message())).stdout)
    assert line["sentences"] == ["Hi\n\nmy pear"]


def test_outlooks_files_and_a_false_mailbox_are_refused(reading, tmp_path):
    (tmp_path / "a.msg").write_bytes(OLE)
    for path in (tmp_path, tmp_path / "a.msg"):
        with pytest.raises(SsclsError, match=r"a\.msg is an Outlook file.*\.eml"):
            readers.read(path, readers.ReadOptions())
    with pytest.raises(SsclsError, match="Outlook"):
        reading(OLE + "__substg1.0_".encode("utf-16-le"), "a.eml")
    with pytest.raises(SsclsError, match="no mbox file"):
        reading(bytes(message()), "a.mbox")


def test_folders_of_bare_messages_and_of_apple_mails_mailboxes(tmp_path):
    for name in ("fruit", "tool.mbox"):
        (tmp_path / name).mkdir()
    (tmp_path / "fruit" / "1").write_bytes(
        b"From: a@example.com\nDate: Mon, 4 May 2026 09:15:00 +0000\nSubject: Hi\n\nmy pear"
    )
    (tmp_path / "tool.mbox" / "mbox").write_bytes(b"From - \nSubject: Hi\n\nmy saw\n")
    (tmp_path / "tool.mbox" / "table_of_contents").write_bytes(b"\x00\x0d\xbb\xa0\x00")
    lines = support.json_lines(support.run("data", "convert", tmp_path).stdout)
    found = [(*line["sentences"], *line["labels"]) for line in lines]
    assert found == [("Hi\n\nmy pear", "fruit"), ("Hi\n\nmy saw", "tool")]


def test_tags_that_an_html_part_shows_outlast_the_clean_up(text_of):
    page = "<div>It eats &lt;p&gt;x&lt;/p&gt; and &lt;style&gt;.</div><div>Refund me.</div>"
    text = text_of(b"Subject: Hi\nContent-Type: text/html\n\n" + page.encode())
    assert cleaned([text], ["html"]) == ["Hi\n\nIt eats <p>x</p> and <style>.\nRefund me."]


def test_a_labels_folder_of_pages_is_read_and_one_of_pdfs_is_refused(tmp_path):
    files = {"fruit/1.txt": "a pear", "tool/1.html": "<p>a <b>saw</b></p>", "tool/2.HTM": "a drill"}
    for name, content in (files | {"images/1.png": ""}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    texts, labels = zip(*pairs(readers.read(tmp_path, readers.ReadOptions())), strict=True)
    assert cleaned(texts, ["html"]) == ["a pear", "a saw", "a drill"]
    assert labels == ("fruit", "tool", "tool")
    (tmp_path / "fruit/1.txt").rename(tmp_path / "fruit/1.pdf")
    with pytest.raises(SsclsError, match=r"fruit.*1\.pdf.*\.txt"):
        readers.read(tmp_path, readers.ReadOptions())


def test_a_page_beside_shards_is_no_text(tmp_path):
    (tmp_path / "part-00000.csv").write_text("text,label\na pear,fruit\n")
    (tmp_path / "profile.html").write_text("<p>1 row</p>")
    assert pairs(readers.read(tmp_path, readers.ReadOptions())) == [("a pear", "fruit")]


def test_an_unknown_encoding_is_refused_whoever_names_it(reading):
    with pytest.raises(SsclsError, match="'nope'"):
        reading(b"Subject: Hi\n\ncaf\xe9", "a.eml", encoding="nope")
    with pytest.raises(SsclsError, match="'nope'"):
        reading(
            '<?xml version="1.0" encoding="nope"?><PubmedArticleSet>', "a.xml", format="pubmed-xml"
        )
