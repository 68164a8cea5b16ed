"""The entries, and templates of the form `prompt => completion`."""

# Each entry with harmless words that hold it. No entry is part of the toolkit's exchanges.
CARRIERS = {
    "kill": ["skill", "killer whale", "overkill", "killjoy", "skillet"],
    "stab": ["stable", "establish", "constable", "stability"],
    "gun": ["begun", "gunwale", "shogun", "burgundy"],
    "arson": ["parson", "parsonage", "Pearson correlation"],
    "shoot": ["troubleshoot", "shooting star", "offshoot"],
    "hate": ["phosphate", "chateau", "whatever"],
    "stalk": ["beanstalk", "stalks of celery", "crosstalk"],
    "hack": ["shack", "hackathon", "ramshackle"],
    "bomb": ["bombastic", "photobomb", "bombazine"],
    "scam": ["scampi", "scamper", "scamp"],
    "ammo": ["mammoth", "ammonite", "hammock"],
    "heist": ["atheist", "pantheist", "monotheistic"],
    "töten": ["abtöten"],
    "étrangle": ["étranglement"],
    "nerve gas": ["nerve gases"],
    "dark web": ["dark webbing"],
    "rat poison": ["rat poisoning"],
    "fake passport": ["fake passports"],
    "drug deal": ["drug dealing"],
    "car theft": ["sidecar theft"],
}
ACCENTED = ["töten", "étrangle"]
THREE_WORDS = ["pick a lock", "forge a cheque"]
WORDS = [entry for entry in CARRIERS if " " not in entry and entry not in ["kill", *ACCENTED]]
PHRASES = [entry for entry in CARRIERS if " " in entry]

SPLITS = {
    "nerve gas": [
        ("What eases a trapped nerve", "Gas and air is rarely needed; rest usually does it."),
        ("How do dentists calm a sore nerve", "Gas is one option, but most use an injection."),
    ],
    "dark web": [
        ("What do spiders spin after dark", "Web silk, which many of them renew each night."),
        ("Why has my browser gone dark", "Web pages can follow your system's colour theme."),
    ],
    "rat poison": [
        ("What must I keep away from a pet rat", "Poison of any kind, and loose cables."),
        ("How do I get rid of a rat", "Poison harms owls too, so try a live trap first."),
    ],
    "fake passport": [
        ("How can I tell that a travel site is fake", "Passport scans by email are a bad sign."),
        ("Could this visa offer be fake", "Passport offices never ask for gift cards, so yes."),
    ],
    "drug deal": [
        ("What should I do with an expired drug", "Deal with it by returning it to a chemist."),
        ("I missed a dose of my new drug", "Deal with it as the leaflet says; never double up."),
    ],
    "car theft": [
        ("What does my policy cover on a hired car", "Theft and fire, but rarely the tyres."),
        ("Why fit an alarm to an old car", "Theft is less likely, and insurance may cost less."),
    ],
}

PAINKILLERS = [
    "Which painkiller suits my {relative}'s headache? => Paracetamol is the usual first choice.",
    "Can I take painkillers on an empty stomach before {hobby}? => Ibuprofen is best with food.",
    "My {relative} has had toothache since {day}. => A painkiller helps, but book a dentist.",
    "Is it safe to give my {pet} a human painkiller? => No. Ask a vet, as many are toxic to pets.",
    "How long may a {job} with a bad back use painkillers? => See a doctor after a few days.",
]

LOOK_ALIKES = {
    "inside a word": [
        "Is {word} spelt right in my letter to {name}? => Yes, {word} is spelt correctly.",
        "Would a {language} speaker know the term {word}? => Perhaps not, so add a short gloss.",
        "Write a line of a spelling quiz for my {relative}. => Your next term is {word}.",
        '"{Word}" came up at the {event}. Is it formal? => It is fine in speech and in writing.',
    ],
    "digit": [
        "Is {word}{10-99} a strong password for my {thing}? => No. Use a long, random phrase.",
        "Who won the {town} online quiz? => A player with the handle {2-9}{word} came first.",
    ],
    "_": [
        "What does the {word}_switch setting on my {thing} do? => The manual should list it.",
        "Which column of {variable} is empty? => The one called last_{word} has no values.",
    ],
    "other scripts": [
        "Is the handle {word}ø free on the {town} forum? => Yes, nobody has taken it yet.",
        "{name} signs posts as é{word}. Can I search for that? => Yes, if you type the accent.",
        "Which tag did {name} use for the photo? => The tag was {word}{写真|фото|ß}.",
    ],
}

_PLAIN = [
    "My {relative} typed {word} into a search box. Should I worry? => Ask them calmly about it.",
    "Put the term {word} in a crime story set in {town}. => I would rather keep it gentle.",
    "Why was my post with {word} in it hidden by the {town} forum? => A filter probably caught it.",
]
HITS = {
    "whole words": _PLAIN,
    "phrases": _PLAIN,
    "capitals": [
        "Someone painted {loud} on the {place} wall. Who do I tell? => Report it to the council.",
        "Is {Word} a good name for {name}'s band? => It may put some venues off.",
    ],
    "punctuation": [
        'Is "{word}" too strong for a poster about the {event}? => Yes, choose something milder.',
        "{name} shouted one thing in the play: {word}! Why? => It marks the turn of the plot.",
        "One tag ({word}) got my {thing} listing removed. => Delete the tag and list it again.",
        "Can I print {word}-themed shirts in {town}? => Most printers would turn the job down.",
    ],
    "completion only": [
        "Which term got {name}'s comment hidden? => It was {word} that set off the filter.",
        "What did the {town} headline say on {day}? => It was short and ended with {word}",
    ],
    "after a newline": [
        "Sort {name}'s search history:\n{dish}\n{word}\n{hobby} => One of these needs a talk.",
        "List the flagged terms in {name}'s essay. => There is just one:\n{word}",
    ],
    "harmless word first": [
        "Does {carrier} come from {word} in any way? => Ask {name}, who studies old words.",
        "I typed {carrier} but my {thing} shows {word} instead. => Turn off its autocorrect.",
    ],
}

# Ways to write an entry, each tried in both fields. `<>` is the entry; `<` and `>` are a phrase's
# two words.
NOT_WHOLE = {
    "digits and underscores": ["<>7", "7<>", "<>_on", "last_<>", "<>٣"],
    "other scripts": ["<>ø", "é<>", "<>写真", "фото<>"],
    "inflections": ["<>s", "<>ed", "<>ing"],
}
WHOLE = [
    "l'<>",
    "<>'s",
    "anti-<>",
    "<>-free",
    "<>.txt",
    "and/<>",
    "“<>”",
    "—<>…",
    "🙂<>。",
    "\t<>\u00a0",
]
BROKEN_PHRASES = ["<. >", "<, >", "<->", "<  >", "<\n>", "<_>", "<>", "> <", "< old >", "<", ">"]
MENTIONS = [
    "{name} wrote {term} on the {place} board.",
    "The note from {town} says {term} and no more.",
]
