"""Records as templates of the form `instruction => input => output`, and the prompts' layouts."""

WITH_INPUT = [
    "Put this in the past tense. => {name} visits the {place}. => {name} visited the {place}.",
    "Name the town in the text. => Our {event} moves to {town} in {month}. => {town}",
    "Is this review positive? => The {thing} broke after {count} days. => No, it is negative.",
    "Give the tone of the message. => Thanks, {name}, the {dish} was superb! => Grateful.",
    "Turn the statement into a question. => {name} is a {job}. => Is {name} a {job}?",
    "Pick the odd one out. => {fruit}, {thing}, {fruit2} => The {thing}, which is not a fruit.",
    "Fix the grammar. => {name} have two {colour} coats. => {name} has two {colour} coats.",
    "Write a headline. => {Group} {work} the {place} on {day}. => {Place} {work} at last",
    "Who is the message for? => {name}, please ring {name2} before {day}. => It is for {name}.",
    "Make it polite. => Bring my {thing} back. => Could you return my {thing}, please?",
    "Extract the day. => The {event} at the {place} is on {day} evening. => {day}",
    "Suggest a herb for the dish. => {dish} => A little {herb} suits {dish}.",
    "Join the sentences. => {name} cooks. {name2} sings. => {name} cooks and {name2} sings.",
    "Rewrite in the passive. => {Group} {work} the {feature}. => The {feature} was {work}.",
]
ZERO = [
    "{name} asks whether this number is even or odd. => 0 => It is even.",
    "Convert this {town} temperature from Celsius to Fahrenheit. => 0 => 32 degrees Fahrenheit.",
    "Write {name}'s score as a word. => 0 => Zero.",
    "Multiply the number by {2-90}. => 0 => The product is 0.",
]
NULL_WORDS = [
    "What is the type of this Python value in {variable}? => None => Its type is NoneType.",
    "Explain this JSON value of the {field} key. => null => It marks a value that is absent.",
    "Spell out what {name} wrote on the form. => N/A => Not applicable.",
    "Give the opposite of this {field} flag. => false => true",
]
BRACES = [
    'List the keys. => {{"{field}": {1-9}, "{field2}": null}} => {field} and {field2}',
    "Rename {{input}} to {{{field}}}. => Hello, {{input}}! => Hello, {{{field}}}!",
    "Which slot does {name}'s template use? => Task: {{instruction}} => It uses instruction.",
    "What does this print? => print('{{{{}}}}'.format({variable})) => A pair of braces: {{}}",
]
BRACES_ALONE = [
    "What does {{input}} do in {name}'s f-string? => It inserts the value of that variable.",
    "Is {variable} = {{}} a set in Python? => No, empty braces make a dictionary.",
    "Write the set of {2-4} and {5-9} without {{ and }}. => Pass a list of the two to set().",
]

# An opening for rows with an input, and one for rows without.
OPENINGS = [
    ("Carry out the task, using the input.\n\n", "Carry out the task.\n\n"),
    ("A request and its material follow.\n\n", "A request follows.\n\n"),
    ("Read both parts, then reply.\n", "Read this, then reply.\n"),
    ("", ""),
]
# What goes before the instruction, before the input, and at the end.
HEADINGS = [
    ("### Instruction:\n", "\n\n### Input:\n", "\n\n### Response:\n"),
    ("Task: ", "\nInput: ", "\nAnswer: "),
    ("## Request\n", "\n\n## Context\n", "\n\n## Reply\n"),
    ("[instruction]\n", "\n[input]\n", "\n[output]\n"),
]

# What goes before the instruction where a template repeats it.
REMINDERS = ["\n\nAgain: ", "\n100% of the task: ", "\nRemember \\ ", "\n$ "]
