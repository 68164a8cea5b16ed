"""Templates. In a question, each word is one token."""

QUESTIONS = [
    "{Name} buys {12-96} {fruit} in {town} and gives {2-11} to {name2}. How many does "
    "{name} still have?",
    "A {job} earns {11-48} pounds an hour and works {12-45} hours in {month}. What does "
    "that come to?",
    "The {town} ferry carries {120-480} people on {day} and {50-119} fewer on {day2}. "
    "Find the total.",
    "{Name} reads {8-60} pages each {day}. How long will {name} need for {200-900} pages "
    "of {subject}?",
    "If {2-9} crates hold {24-180} {vegetable}, how many {vegetable} fit into {10-40} "
    "crates like them?",
    "{Company} cuts a {20-400} pound {thing} by {5-45} percent in {month}. Work out the new price.",
    "{Name} cycles {9-70} kilometres from {town} in {25-190} minutes. What was {name} "
    "averaging per hour?",
    "Each of {14-38} pupils in {town} plants {3-19} seeds, and {5-30} seeds fail. How many grow?",
    "{Name} is {21-60} and {name2} is {2-20}. When will {name} be twice as old as {name2}?",
    "Tiling a {room} for {name} {surname} takes {80-600} tiles at {2-9} pounds apiece. "
    "Give the cost.",
]
SHORT_QUESTIONS = [
    "What is {12-99} times {12-99}?",
    "Who founded {town}?",
    "Which prime number comes next after {100-990}?",
]
INSTRUCTIONS = [
    "Read the problem below with care.\nShow each step of your working.\nThen give one number.",
    "You may not use a calculator.\nRound only at the very end.\nState the units that apply.",
    "This item is worth three marks.\nWrite in full sentences throughout.\nUnderline the result.",
]
PASSAGES = [
    "Records kept by {name} {surname} show {300-990} visitors to {town} in {month} and "
    "{100-299} since.",
    "According to {name} {surname}, {town} sold {300-990} tickets in {month} at {3-25} "
    "pounds a head.",
]
# No word beside `{text}` is in any question.
QUOTING = [
    "My {relative} sent this over: {text} Any thoughts?",
    "Homework for {day} says: {text} Please help.",
    "Stuck on this since {day}, sorry. {text} Thanks!",
    "From last {season}'s {subject} quiz: {text} Explain slowly.",
]
ENDINGS = ["I only caught this bit: {text}", "The torn worksheet just says: {text}"]
REPLIES = [
    "Start by writing down what you know, {name}, and then take it one step at a time.",
    "Try a rough estimate first, so that you can tell whether your result is sensible.",
    "Happy to help. Which part have you tried so far?",
    "A quick sketch usually makes this kind of thing much clearer.",
    "Let us go through it together; tell me where you got to on {day}.",
]

# A class, a question, texts that match it and texts that do not. None is like another question.
EXACT = [
    (
        "tokens",
        "Wie groß ist Ödland?",
        ["WIE GROSS IST ÖDLAND", "Wie groß ist O\u0308dland"],
        ["Wie groß ist Odland", "Wie groß ist Ädland", "Wie groß ist O dland"],
    ),
    (
        "tokens",
        "Price 2 m2 CAFÉTM lamé.",
        ["𝐏𝐑𝐈𝐂𝐄 ② m² cafétm LAMÉ", "price 2 ㎡ CAFÉ™ lame\u0301"],
        ["Price 2 m2 CAFÉ™ lame.", "Price 2 m CAFÉ™ lamé.", "Price 02 m2 CAFÉ™ lamé."],
    ),
    (
        "tokens",
        "富士山の高さは何メートル？",
        ["「富士山の高さは何ﾒｰﾄﾙ」"],
        ["富士山の高さは何メートルですか", "富士山の 高さは何メートル"],
    ),
    (
        "tokens",
        "Сколько будет трижды семь?",
        ["СКОЛЬКО будет трижды семь"],
        ["Сколько будет трижды пять?"],
    ),
    (
        "tokens",
        "Define max_len briefly.",
        ["deﬁne MAX_LEN briefly"],
        ["Define max len briefly.", "Define maxlen briefly."],
    ),
    (
        "tokens",
        "Isn't 3.5 well-known?",
        ["Isn’t 3,5 well known", "isn t 3 5 well\u200bknown"],
        ["Isnt 35 wellknown?", "Isn't 3.6 well-known?"],
    ),
    (
        "short questions",
        "Zugzwang?",
        ["zugzwang", "(Zug\u00adzwang) again, Zugzwang"],
        ["Zugzwangs", "prezugzwang", "Zug-zwang", "Zug-\nzwang", "Zug\u200dzwang", "_zugzwang_"],
    ),
    (
        "short questions",
        "Name Peru's longest river.",
        ["Name Peru's longest river", "<name>Peru's longest\u2060river"],
        [
            "Rename Peru's longest river.",
            "River: name Peru's longest",
            "Peru's longest river",
            "Name Peru's the longest river",
            "Name Peru's longest longest river",
            "Name Peru's <b>longest</b> river",
        ],
    ),
    ("soft hyphens", "Sketch one rose.", ["Sketch one rose\u00ad\u0301"], ["Sketch one rosé"]),
    ("tokens", "Locate İzmir.", ["locate i\u0307zmir"], ["Locate Izmir."]),
    ("wrapped copies", "Rank long-haul routes.", ["Rank long-\nhaul\r\n\r\nroutes"], []),
    (
        "eight tokens",
        "Which two moons circle Mars every single day?",
        ["Which two moons circle Mars every single day"],
        [
            "two moons circle Mars every single day",
            "Which two moons circle Mars, and every single day?",
        ],
    ),
]
# It is a whole question, and also opens four others, so it is boilerplate.
EIGHT_TOKENS = "Choose one letter from the options given below."
# It is a whole question, and also opens five others, which does not make it boilerplate.
THREE_TOKENS = "Justify Ohm's."
# Five questions that only just differ, so that their opening is only just boilerplate.
CLOSE_OPENING = "Put these figures in order from low to high:"
CLOSE_ENDINGS = ["1 23 4", "12 3 4", "23 1 4", "1 23 4 4", "1 23 5"]
