import random

import pytest

from keras_sscls.data.text import markup
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.data.text.quotes import without_quotes
from tests.support.pages import AS_TYPED, SHOWN, random_page

NEW = "Re: order\n\nPlease cancel it."
OLD = "Where is my parcel?\nIt is late."
QUOTED = "> Where is my parcel?\n>\n>> It is late."
FIELDS = "From: Ann <ann@example.com>\nSent: Monday, May 4, 2026 9:15 AM\nTo: Help\nSubject: order"
HISTORIES = {
    "Gmail": f"On Mon, May 4, 2026 at 9:15 AM Ann <ann@example.com> wrote:\n\n{QUOTED}",
    "wrapped": f"On Mon, May 4, 2026 at 9:15 AM Ann Lee <\nann@example.com> wrote:\n{QUOTED}",
    "Apple": f"> On 4 May 2026, at 09:15, Ann wrote:\n>\n{QUOTED}",
    "no date": f"On Monday, Ann wrote:\n{QUOTED}",
    "Yahoo": f"On Monday, May 4, 2026, 09:15:00 AM, Ann <ann@example.com> wrote:\n\n{OLD}",
    "German": f"Am 04.05.2026 um 09:15 schrieb Ann Lee:\n{QUOTED}",
    "French": f"Le lun. 4 mai 2026, Ann a écrit :\n{QUOTED}",
    "Chinese": f"Ann <ann@example.com> 于2026年5月4日周一 09:15写道：\n{QUOTED}",
    "Finnish": f"ma 4.5.2026 klo 9.15 Ann (ann@example.com) kirjoitti:\n{QUOTED}",
    "no attribution": QUOTED,
    "no space": "On Monday, Ann wrote:\n>Where is my parcel?\n>It is late.",
    "Outlook": f"{'_' * 32}\n{FIELDS}\n\n{OLD}",
    "old Outlook": f"-----Original Message-----\n{FIELDS}\n\n{OLD}",
    "no fields": f"-----Original Message-----\n{OLD}",
    "no rule": f"{FIELDS}\n\n{OLD}",
    "German Outlook": f"Von: Ann\nGesendet: 4. Mai 2026 09:15\nAn: Hilfe\nBetreff: Paket\n\n{OLD}",
    "French Outlook": f"De : Ann\nEnvoyé : 4 mai 2026 09:15\nÀ : Aide\nObjet : colis\n\n{OLD}",
    "no-break spaces": f"De\xa0: Ann\nEnvoyé\xa0: 4 mai 2026 09:15\nÀ\xa0: Aide\n\n{OLD}",
    "spaced fields": FIELDS.replace("\n", "\n\n") + f"\n\n{OLD}",
    "of a forward": f"On Monday, Ann wrote:\n> ---------- Forwarded message ---------\n{QUOTED}",
    "signature": "-- \nAnn Lee\nHead of Refunds",
    "signature above": f"--\nAnn Lee\n\nOn Monday, Ann wrote:\n{QUOTED}",
}
KEPT = [
    "I get this error:\n\n> Permission denied\n> at line 3\n\nWhy?",
    "It fails.\n```\n> npm run build\n--\nFrom: a@b.c\nTo: d\nDate: e\n```",
    "It crashes.\n\n> Permission denied\n\nWhy?",
    "It crashes:\n\n> Permission denied",
    "### What happened\nIt crashes.\n\n> Permission denied",
    "Try\n>>> import this\n>>> print(1)",
    "It took\n>5 days to come",
    "Book this.\nFrom: London\nTo: Paris\nDate: May 4",
    "Book this.\nFrom: London\nTo: Paris\nDate: May 4, 9:15\nwith a seat by the window",
    "On Monday your agent wrote:\nthat it was lost. I want a refund.",
    "Two faults:\n- it is slow\n- it is loud\n\nThanks,\nAnn",
    "Thanks,\nbut it is still broken",
    "New form\n\nFrom: Ann <ann@example.com>\nTo: Help\nSubject: Refund\nMessage: charged twice",
    "Booking\n\nFrom: London\nTo: Paris\nDate: 4 May 2026 10:30\nPassengers: 2\n\nCancel it.",
    "Crash\n\nOn Monday at 10:30 the server wrote:\nERROR disk full\nPlease fix it.",
    "Crash\n\nAt 10:32 the console showed:\n> out of memory\nPlease help",
    "Install fails\n\nI ran this\n> npm install foo",
    "Re: Invoice 12\n\n> 500 EUR was charged",
    "Hi team\n--\nMy card was charged twice.\nPlease refund.",
    f"[EXTERNAL] FW: order\n\nSee below.\n\n{FIELDS}\n\n{OLD}",
    f"TR\xa0: colis\n\nVoir.\n\n{FIELDS}\n\n{OLD}",
    f"Siehe unten.\n\n> Anfang der weitergeleiteten Nachricht:\n>\n{QUOTED}",
    f"Fwd: order\n\nSee below.\n\n{FIELDS}\n\n{OLD}",
    f"See below.\n\n---------- Forwarded message ---------\n{FIELDS}\n\n{OLD}",
    f"See below.\n\nBegin forwarded message:\n\n{QUOTED}",
    f"{FIELDS}\n\n{OLD}",
    f"order\n{FIELDS}\n\n{OLD}",
    QUOTED,
    "a\n--\n" + "a line of a log\n" * 20,
]


@pytest.mark.parametrize("page", SHOWN)
def test_html_is_the_text_that_it_shows(page):
    assert markup.without_markup(page) == SHOWN[page]


@pytest.mark.parametrize("text", AS_TYPED)
def test_a_lone_tag_and_code_stay_as_typed(text):
    assert cleaned([text], ["html", "quotes"]) == [text]


def test_a_random_page_shows_its_words():
    rng = random.Random(0)
    for page, words in (random_page(rng) for _ in range(500)):
        assert markup.without_markup(page).split() == words


def test_hidden_elements_go_and_no_depth_loses_text():
    hidden = '<p>a<span style="Display: none">sale</span><b hidden>x</b></p></html>b'
    assert markup.without_markup(hidden) == "a\nb"
    assert markup.without_markup("<div>" * 3000 + "deep" + "</div>" * 3000 + "end") == "deep\nend"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", HISTORIES)
def test_a_reply_loses_what_it_quotes(kind, newline):
    assert without_quotes(f"{NEW}\n\n{HISTORIES[kind]}\n".replace("\n", newline)) == NEW


@pytest.mark.parametrize("text", KEPT)
def test_the_writers_own_lines_are_kept(text):
    assert without_quotes(text) == text


def test_a_quote_that_ends_a_plain_text_needs_no_attribution():
    assert without_quotes(f"Please cancel it.\n\n{QUOTED}") == "Please cancel it."


def test_answers_below_and_between_quotes_are_kept():
    text = "On Monday, Ann wrote:\n> Which one?\nThe red one.\n> And when?\nToday."
    assert without_quotes(text) == "The red one.\nToday."


def test_a_quote_in_html_goes_but_not_a_plain_blockquote():
    reply = (
        '<div dir="ltr">Cancel it.</div><div class="gmail_quote"><div class="gmail_attr">'
        "On Mon, May 4, 2026 at 9:15 AM Ann &lt;ann@example.com&gt; wrote:<br></div>"
        '<blockquote class="gmail_quote"><div>Where is my parcel?</div></blockquote></div>'
    )
    own = "<p>It says</p><blockquote>no entry</blockquote>"
    assert cleaned([reply, own], ["quotes", "html"]) == ["Cancel it.", "It says\nno entry"]
    bare = '<p>Cancel it.</p><blockquote type="cite">Your parcel will ship.</blockquote>'
    assert cleaned([bare], ["quotes", "html"]) == ["Cancel it."]
    assert cleaned([reply], None) == cleaned([reply], []) == [reply]


@pytest.mark.parametrize(
    "page",
    [
        "Re: x\n\nCancel <b>it</b>\n\nOn Monday, Ann wrote:\n> Refund?",
        "<p>Re: x</p><p>On 4 May 2026 10:00, Ann wrote:</p><blockquote>No</blockquote>Cancel it",
        '<p>Re: x</p><p>Cancel it</p><pre class="moz-signature">-- \nAnn, CEO</pre>',
    ],
)
def test_html_keeps_the_lines_that_mark_a_quote_or_a_signature(page):
    assert cleaned([page], ["html", "quotes"])[0].split() == ["Re:", "x", "Cancel", "it"]


def test_random_lines_are_only_ever_dropped_and_never_all():
    rng = random.Random(0)
    pool = [line for text in (NEW, *HISTORIES.values(), *KEPT) for line in text.split("\n")]
    for _ in range(2000):
        text = "\n".join(["x", *rng.choices(pool, k=rng.randint(0, 9))][rng.randrange(2) :])
        kept, lines = without_quotes(text), iter(map(str.strip, text.split("\n")))
        assert all(line.strip() in lines for line in kept.split("\n"))
        assert bool(kept.strip()) == bool(text.strip())
