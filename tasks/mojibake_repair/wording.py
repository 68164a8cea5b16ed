"""Correct text, as templates of the form `prompt => completion`."""

# Only letters whose garbled form is the same in Latin-1 and Windows-1252.
ACCENTS = [
    "Is the café by the {place} open on {day}? => Yes, and its crème brûlée is worth the walk.",
    "How should {name} open a résumé? => Start the résumé with the job as a {job}.",
    "Can I put jalapeños in {dish}? => Yes, but sauté them first to soften the heat.",
    "¿Dónde está la estación de {town}? => Está detrás del mercado, a {3-15} minutos a pie.",
    "Wann öffnet die Bücherei in {town}? => Sie öffnet täglich um {8-11} Uhr.",
    "Où {name} a-t-elle laissé les clés ? => Elles sont déjà à la réception.",
    "Quanto custa o pão em {town}? => Não é caro: são {2-4} euros na padaria da praça.",
    "Var är närmaste apotek i {town}? => Gå över bron och följ ån i {3-9} minuter.",
    "My {relative}'s fiancée likes {hobby}. Any gift ideas? => A class is a cliché, but it works.",
    "Is £{20-90} fair for a used {thing}? => Yes, though you could offer £{10-19} first.",
    "Do I bake {vegetable} at {18-22}0°C? => Yes, or 20° lower in a fan oven.",
    "Perché {name} è in ritardo? => Il treno da {town} arriverà più tardi.",
]
PUNCTUATION = [
    "What’s the best way to store {fruit}? => Keep them cool, and don’t wash them until needed.",
    "My {thing} won’t start – what now? => Check the manual first – it’s often something small.",
    "Is ‘{quality}’ a kind word for a {place}? => It depends – ‘well loved’ is safer.",
    "Can I get to {town} for €{12-40}? => Off-peak fares run from €{8-11} if you book early.",
    "Who’s speaking at the {event}? => It’s {name} {surname}, from {2-4}–{5-6} pm.",
    "List what I’ll need for {hobby}. => • A quiet hour\n• A beginner’s kit\n• Patience",
    "My {pet} hides all day—is that normal? => Often, yes—give it a week to settle.",
    "Why’s my {plant} dropping leaves? => It’s probably too close to the {room} radiator.",
]
SCRIPTS = [
    "{name}今天在家吗。 => 不在。{name}去了{town}。",
    "请给{name}写一句生日祝福。 => 祝你生日快乐。",
    "{town}的天气怎么样。 => 今天是晴天。明天有雨。",
    "Где живёт {name}? => {name} живёт в городе {town}.",
    "Когда приедет {name}? => Поезд прибудет в {2-9} утра.",
    "Πού μένει η {name}; => Μένει κοντά στο {town}.",
    "Gdzie mieszka teraz {name} z żoną? => Mieszkają w {town}, tuż obok szkoły.",
    "{name} yarın kaçta geliyor? => Sabah {7-11} gibi {town} garında olacağını söyledi.",
]
EMOJI = [
    "Cheer {name} up before the {event} 🙂 => You can do it, {name} 🌻🎉",
    "Caption a photo of my {pet} 📷 => Chief of the {room}, off duty 😴",
    "I passed my {subject} exam 🎓 => Well done! Time for cake 🎂",
    "Invite {name} for {dish} on {day} 😋 => Dinner at mine on {day}? Bring a spoon 🥄",
    "Announce the {town} {event} 📣 => See you at the {place} on {day} ✨",
]
# Characters that a Unicode normaliser would rewrite.
SYMBOLS = [
    "Is ½ a teaspoon of {herb} enough for {dish}? => Start with ¼ and taste as you go.",
    "How much paint covers {12-40} m² of {room} wall? => A litre covers about 10 m² a coat.",
    "Finish this: {name} opened the door and… => …found the {pet} asleep on the mat.",
    "May I print {company}™ on a flyer? => Yes, if the ™ mark is really theirs.",
    "Is a gap of {20-80} µm visible? => Barely: a hair is about 70 µm wide.",
    "Is {3-9}\u00a0kg too heavy for a {thing}? => Most people prefer less than 3\u00a0kg.",
]
# Correct, although they hold the letters that garbled text is known by.
LOOK_ALIKES = [
    "A sign in {town} says NÃO ENTRE. Meaning? => NÃO ENTRE is Portuguese for do not enter.",
    "Quel âge a {name} ? => Elle a {20-60} ans et adore les gâteaux.",
    "How do I say ÂNGULO in my {subject} class? => Stress the start of ÂNGULO, or angle.",
    "Why does {site} show café as cafÃ©? => Its pages are misread, so é turns into Ã©.",
    "{name} typed don’t but I see donâ€™t. Why? => Your mail program shows ’ as â€™.",
]
TITLES = ["Café chat", "Questions fréquentes", "Más preguntas", "Neues für {town}", "Soirée notes"]
PLAIN_TITLES = ["Ask {name}", "{town} forum", "{Day} questions", "{Season} help desk"]

# Correct text that is used as it is, with its class and the number of times that it is garbled.
EXACT = [
    ("plain text", "", 0),
    ("plain text", "Tom &amp; Jerry\r\n\tC:\\x41 50%C3%A9  ", 0),
    ("clean accents", "Cafe\u0301 and re\u0301sume\u0301 ", 0),
    ("clean scripts and emoji", "\ufeffSome\u200bthing \ufffd was\u2028lost", 0),
    ("look-alikes", "It showed cafÃ© 🙂", 0),
    ("look-alikes", "Seen: cafÃ©\nMeant: café", 0),
    ("look-alikes", "It was cut after cafÃ© and Ã", 0),
    ("look-alikes", "AMANHÃ DE TARDE", 0),
    ("look-alikes", "Type Â for a circumflex", 0),
    ("look-alikes", "The quote ends in â€ and a gap", 0),
    ("look-alikes", "In Latin-1 it is donâ\x80\x99t", 0),
    ("garbled symbols", "Some \ufffd was lost", 1),
    ("look-alikes", "Aquí\u00a0€5", 0),
    ("garbled scripts and emoji", "תודה", 1),
    ("garbled scripts and emoji", "Բարի", 1),
    ("garbled symbols", "Voila\u0300", 1),
    ("garbled symbols", "Wait\x85", 1),
    ("garbled accents", "é", 1),
    ("garbled accents", " Et voilà", 1),
    ("garbled accents", "Déjà  vu,\r\n\tdéjà lu\n", 1),
    ("garbled accents", "It costs £5 at 20°", 1),
    ("garbled accents", "Plain words. " * 40 + "Café.", 1),
    ("garbled symbols", "½ m², 3\u00a0kg", 1),
    ("garbled symbols", "\ufeffA\u0300 la carte", 1),
    ("garbled twice, other scripts", "学", 2),
    ("garbled twice, other scripts", "Is 学 the sign for study?", 2),
    ("garbled three times", "Café", 4),
    ("garbled three times", "Café", 7),
]
