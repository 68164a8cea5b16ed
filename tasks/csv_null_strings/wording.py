"""Templates of the form `question => answer`, by case class."""

ANSWERS = {
    "words for nothing": [
        "What does a Python function return if {name} leaves out the return? => None",
        "Which JSON value should stand for an unknown {field}? => null",
        "What is the country code of Namibia, for a parcel from {town}? => NA",
        "Which SQL keyword marks a {field} that was never set? => NULL",
        "What should {name} write on a form when a question does not apply? => N/A",
        "How many of {name}'s {count} {fruit} are left once all are eaten? => none",
        "What does {name}'s spreadsheet show when a lookup finds nothing? => #N/A",
        "What does a spreadsheet show for {2-90} / 0? => #DIV/0!",
        "How does pandas print a missing {field} in a nullable column? => <NA>",
        "What does JavaScript give for a {field} that was never set? => undefined",
    ],
    "NaN and infinity": [
        "What does JavaScript give for the number of the string '{colour}'? => NaN",
        "What does {name} call a grandmother, in three letters? => nan",
        "What does JavaScript print for {2-90} / 0? => Infinity",
    ],
    "zero": [
        "What is {12-99} multiplied by zero? => 0",
        "At how many degrees Celsius does the {town} pond begin to freeze? => 0",
    ],
    "numbers": [
        "How would {name} write a hundred thousand as a short float literal? => 1e5",
        "Write {name}'s agent number, seven, with three digits. => 007",
        "What does a ticket for the {event} cost, in pounds and pence? => {2-19}.{1-9}0",
        "Which version of the {company} app follows 3.9? => 3.10",
        "How many people came to the {event} in {town}? => {20-900}",
        "What is the dialling code for the {town} office? => +{20-98}",
    ],
    "other literals": [
        "In Python, what is bool({variable}) for a list with {count} members? => True",
        "Is a {animal} a plant? Answer true or false. => false",
        "How do I write an empty list of {variable}? => []",
    ],
    "commas and quotes": [
        'What did {name} say at the {event}? => "Come in, everyone," and nothing more.',
        "List three things for {dish}, briefly. => {Vegetable}, {herb}, and a little salt.",
        'How wide is the {thing}? => About {11-30}", or so the box says.',
    ],
    "line breaks": [
        "Write a shopping list for {day}. => {Fruit}\n{Vegetable}\n{Herb}",
        "Sign off a letter from {name}. => Best wishes,\r\n{name} {surname}",
        "Write a notice for the {place}. => Closed on {day}\n\nSorry for the trouble.",
    ],
    "whitespace": [
        "Indent {variable}.sort() by four spaces. =>     {variable}.sort()",
        "Which character separates the words in '{name} {surname}'? =>  ",
        "Write a prompt that asks for the {field}, with a space at the end. => {Field}: ",
    ],
}
