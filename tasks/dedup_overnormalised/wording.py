"""Templates of the form `question => answer`. A bar with spaces round it separates two rows."""

# Rows that look alike, and are all different.
DIFFERENT = {
    "other scripts": [
        "一年有几个季节？ => 四个。 | 一周有几天？ => 七天。 | 水的沸点是多少？ => 一百摄氏度。",
        "熊猫喜欢吃什么？ => 竹子。 | 太阳从哪边升起？ => 东边。",
        "{name}今天在家吗？ => 在家。 | {name}明天去哪里？ => 去图书馆。",
        "Где живёт {name}? => Возле вокзала. | Когда приедет {name}? => Завтра утром.",
        "{town}の名物は何ですか。 => 焼き魚です。 | {town}の駅はどこですか。 => 港の隣です。",
        "Πόσες μέρες έχει η εβδομάδα; => Επτά. | Πόσους μήνες έχει ο χρόνος; => Δώδεκα.",
        "겨울 다음 계절은 무엇인가요? => 봄입니다. | 하늘은 무슨 색인가요? => 파란색입니다.",
        "كم يوما في الأسبوع؟ => سبعة أيام. | ما لون الثلج؟ => أبيض.",
    ],
    "accents": [
        "What does {name} mean by sí? => Yes. | What does {name} mean by si? => If.",
        "Define résumé for {name}. => A CV. | Define resume for {name}. => To begin again.",
        "Is où a question word? => Yes, it means where. | Is ou a question word? => No, it is or.",
        "Translate schön for {name}. => Beautiful. | Translate schon for {name}. => Already.",
        "What is pâte on a menu? => Dough or pastry. | What is pâté on a menu? => A meat paste.",
    ],
    "superscripts": [
        "What does x² mean to a {job}? => x times x. | What does x2 mean to a {job}? => Twice.",
        "Is 10³ more than 500? => Yes, it is 1000. | Is 103 more than 500? => No, it is less.",
        "Read 2⁵ out to {name}. => Two to the fifth. | Read 25 out to {name}. => Twenty-five.",
        "Is 4² a square number? => Yes, it is 16. | Is 42 a square number? => No.",
    ],
    "punctuation": [
        "Explain: let's eat, {name}. => An invitation. | Explain: let's eat {name}. => A threat.",
        "Is C++ good for a {job}? => It is hard at first. | Is C# good for a {job}? => It can be.",
        "When do I write it's? => For it is. | When do I write its? => To show possession.",
        "Will {name} re-sign? => Yes, for a year. | Will {name} resign? => No, {name} is staying.",
    ],
    "word breaks": [
        "Use a part in a sentence. => I need a part. | Use apart in a sentence. => We sat apart.",
        "Is every day an adjective? => No. | Is everyday an adjective? => Yes, it means ordinary.",
        "Is log in a verb for {name}? => Yes. | Is login a verb for {name}? => No, it is a noun.",
        "Define green house. => A house painted green. | Define greenhouse. => A glass shelter.",
    ],
}
# Rows whose capitals do not turn back into the same letters when they are lowered.
SHARP_S = [
    "Wie heißt die Straße am Hafen von {town}? => Sie heißt Uferweg.",
    "Wie groß ist der Garten von {name}? => Etwa {20-90} Quadratmeter.",
    "Kommt man zu Fuß nach {town}? => Ja, in {2-4} Stunden.",
    "Wann schließt das Museum in {town}? => Um {16-19} Uhr.",
]
ACCENTED = [
    "Is the café by the {place} open on {day}? => Yes, until six.",
    "¿Dónde está la estación de {town}? => Detrás del mercado.",
    "Où {name} a-t-elle laissé les clés ? => À la réception.",
    "Can I put jalapeños in {dish}? => Yes, if you like it hot.",
    "Var är närmaste apotek i {town}? => Bredvid torget.",
    "Quanto custa o pão em {town}? => São {2-4} euros.",
]
SUMS = [
    "What is {sum}?",
    "Work out {sum} for {name}.",
    "Calculate {sum}.",
    "{name} is stuck on {sum}. What does it make?",
    "Give the value of {sum}.",
    "How much is {sum}, please?",
]
CLOSINGS = ["I hope that helps.", "Ask if you need more.", "Good luck!"]

# Questions that are all different, although some normalisation would make them the same.
NEARLY_THE_SAME = {
    "word order": [
        ["Is 'dog bites man' news?", "Is 'man bites dog' news?"],
        ["Does the dog chase the cat today?", "Does the cat chase the dog today?"],
        ["Is it very cold today?", "Is it very very cold today?", "Is it cold today?"],
    ],
    "punctuation": [
        ["Lunch is at noon", "Lunch is at noon?", "Lunch is at noon.", "Lunch is at noon ?"],
        ["Who's there?", "Who’s there?"],
        [f"Read 9{dash}5 aloud." for dash in "-\u2011\u2013\u2014\u2212"],
        ["Is R&D valid HTML?", "Is R&amp;D valid HTML?", "Is <b>R&D</b> valid HTML?"],
    ],
    # Marks that NFC cannot join to their letters.
    "other scripts": [["ไม้ แปลว่าอะไร", "ไม่ แปลว่าอะไร"], ["ما معنى عَلَم؟", "ما معنى عِلْم؟"]],
    "other characters": [
        [
            "Spell cooperate.",
            "Spell co\u00adoperate.",
            "Spell co\u200boperate.",
            "Spell co operate.",
        ],
        ["Read ABC aloud.", "Read ＡＢＣ aloud.", "Read ABC aloud. 🙂"],
        ["Translate sık.", "Translate sik."],
        # Folding leaves these two apart, and only normalising once more would join them.
        ["Translate Μα\u0390ου.", "Translate ΜΑ\u03aa\u0301ΟΥ."],
    ],
}
# One question in two spellings that case folding joins, and lower case does not.
FOLDED = [
    ("Where is the ﬁrst ﬂoor?", "Where is the first floor?"),
    ("How small is 5 \u00b5m?", "How small is 5 \u03bcm?"),
    ("Τι σημαίνει οδός;", "Τι σημαίνει οδόσ;"),
]
