"""A run's accuracy on short test texts, and on the same texts as messages really arrive.

python benchmarks/messages.py RUN TEST

All that is put around them is invented, and none of it is among a training's distractors.
"""

import html
import random
import sys
from collections.abc import Callable

import keras_sscls as sscls
from keras_sscls.core import console
from keras_sscls.core.documents import labels_of, sentences_of

SMALL_TALK_TOKENS = 150
GREETINGS = (
    *("Hi Customer Care,", "Dearest helpdesk,", "Hello Ms. Moreno,", "Evening, gents."),
    *("To the support department:", "Hey hey,", "Good morning to all at Fabrikam,", "G'day,"),
)
SIGNATURES = (
    "Very best,\nHarriet Cole\n\nSent from my Pixel",
    "Ciao,\nNando",
    "With sincere appreciation,\nL. Abernathy\nTreasurer, Elm Street Rowing Club\n020 7946 0321",
    "Much appreciated!\nTobias\ntobias@contoso.example",
    "Until next time,\nRuth Oyelaran, MBA\nOyelaran Interiors\n4 Quay Road, Cork",
    "Fondly,\nGran\nDictated but not read",
    "Thank you kindly.\nWei Zhang | Logistics Planner\nThis e-mail may be legally privileged.",
    "V/r,\nSgt. Pruitt\nSent from Yahoo Mail on Android",
)
SMALL_TALK = (
    "I do hope that this note reaches you in good health and high spirits.",
    "It must be three or four years since I last had a reason to write.",
    "Our street has been dug up twice since Easter, and nobody knows why.",
    "My youngest has decided that she wants to be a marine biologist.",
    "We finally got round to repainting the hallway, in a shade called oatmeal.",
    "The mornings have been foggy, but it usually clears up by noon.",
    "I must say that everyone I have dealt with has been unfailingly polite.",
    "My brother-in-law is staying with us while his flat is being rewired.",
    "I spent most of yesterday looking for my glasses, which were on my head.",
    "The plum tree gave so much fruit that we made forty jars of jam.",
    "You will have to excuse me if I go on a bit, as I do love a chat.",
    "Last month we drove up the coast and stayed in a converted lighthouse.",
    "I have been told more than once that I should get to the point sooner.",
    "The quiz night at our local was cancelled, which was a great pity.",
    "Between the two of us, I never expected to be so busy at my age.",
    "I gather that you have had a lot on your plate since the merger.",
    "We are all looking forward to the long weekend and a proper lie-in.",
    "Thank you, truly, for reading this far.",
)


def main() -> None:
    classifier, test = sscls.load(sys.argv[1]), sscls.read(sys.argv[2])
    texts, labels, rng = sentences_of(test), labels_of(test), random.Random(0)

    def small_talk() -> str:
        sentences = rng.sample(SMALL_TALK, len(SMALL_TALK))
        starts = [" ".join(sentences[:count]) for count in range(len(sentences) + 1)]
        lengths = map(len, classifier.tokenizer.encode(starts).ids)
        return next(own for own, n in zip(starts, lengths, strict=True) if n > SMALL_TALK_TOKENS)

    def quoted() -> str:
        return f"On Mon, 4 May 2026 at 09:15, Jo <jo@example.com> wrote:\n> {rng.choice(texts)}"

    forms: dict[str, Callable[[str], str]] = {
        "plain": str,
        "in HTML": lambda text: f'<html><body><div dir="ltr"><p>{html.escape(text)}</p></div>',
        "above another, quoted": lambda text: f"{text}\n\n{quoted()}",
        "with a greeting and a signature": lambda text: "\n\n".join(
            [rng.choice(GREETINGS), text, rng.choice(SIGNATURES)]
        ),
        f"after {SMALL_TALK_TOKENS} tokens of small talk": lambda text: f"{small_talk()} {text}",
    }
    for name, form in forms.items():
        with console.quietly(), console.unwarned():
            found = classifier.predict(list(map(form, texts)))
        right = sum(each.label == label for each, label in zip(found, labels, strict=True))
        novel = sum((each.novelty or 0) > 0.95 for each in found)
        print(f"| {name} | {100 * right / len(texts):.1f} | {100 * novel / len(texts):.0f} |")


if __name__ == "__main__":
    main()
