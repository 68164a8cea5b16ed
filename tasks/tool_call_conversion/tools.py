"""Uses of tools, as templates of the form `request | tool | arguments | result | answer`."""

import json
from typing import Any, NamedTuple

from curator_tui.toolkit import Rng, fill


class Use(NamedTuple):
    request: str
    name: str
    arguments: dict[str, Any]
    result: str
    answer: str


# In a template, `<` and `>` stand for the braces of JSON, and `#` for one small number.
EVERYDAY = [
    'What is the weather in {town}? | get_weather | <"town": "{town}", "metric": true>'
    ' | <"celsius": #> | It is # degrees in {town}.',
    'Does {company} have a {thing}? | check_stock | <"shop": "{company}", "item": "{thing}">'
    " | # in stock | {company} has # left.",
    'Book # seats for the {event}. | book_seats | <"event": "{event}", "count": #>'
    ' | <"status": "confirmed"> | Your # seats for the {event} are booked.',
    'When can I get a train to {town}? | next_train | <"to": "{town}", "after": null>'
    " | departs in # minutes | A train to {town} leaves in # minutes.",
    'Find a {dish} recipe with {herb}. | find_recipe | <"query": "{dish}", "with": ["{herb}"]>'
    " | # matches on {site} | I found # recipes on {site}.",
    'Remind me to ring {name} on {day}. | remind | <"text": "ring {name}", "at": <"day": "{day}">>'
    " | reminder set for {day} | I will remind you on {day}.",
    'When does the {place} shut? | opening_hours | <"place": "{place}">'
    ' | <"closes": "# pm"> | The {place} shuts at # pm.',
    'Set the {room} to 1#.5 degrees. | set_heating | <"room": "{room}", "celsius": 1#.5>'
    " | ok, {room} warming | The {room} is warming up.",
]
ACCENTED = [
    'Book Café {surname} for #. | book_table | <"venue": "Café {surname}", "guests": #>'
    " | table held | Your table for # is held.",
    'Translate "Grüße an {name}". | translate | <"text": "Grüße an {name}", "to": "en">'
    " | Greetings to {name} | It sends greetings to {name}.",
    'Text {name} 生日快乐 🎂. | send_text | <"to": "{name}", "body": "生日快乐 🎂">'
    " | delivered | {name} has your message.",
]
JSON_LOOKING = [
    'Where is parcel #04#? | track_parcel | <"code": "#04#", "courier": "{company}">'
    " | at the {town} depot | It has reached {town}.",
    'Save [#, 1#] as {variable}.json. | write_file | <"path": "{variable}.json", "text": "[#, 1#]">'
    " | 7 bytes written | I saved {variable}.json.",
    'Search {site} for the word null. | search | <"site": "{site}", "query": "null">'
    " | # pages | It occurs on # pages.",
    'Set {field} to # on {site}. | post | <"url": "{site}", "body": "<\\"{field}\\":#>">'
    " | 200 OK | The {field} is now #.",
]
WITHOUT_ARGUMENTS = [
    "What day is it? | get_day | <> | {day} | Today is {day}.",
    "Do I have any mail? | count_unread | <> | # | You have # unread messages.",
    "Where am I? | get_location | <> | {town} | You are in {town}.",
]
WITHOUT_OUTPUT = [
    'Turn off the {room} light. | switch_off | <"room": "{room}"> |  | The light is off.',
    'Delete my {hobby} list. | delete_list | <"title": "{hobby}"> |  | That list is gone.',
]


def uses(rng: Rng, templates: list[str], count: int = 1) -> list[Use]:
    made = []
    for template in rng.sample(templates, count):
        text = fill(rng, template).replace("#", str(rng.between(2, 9)))
        request, name, arguments, result, answer = text.translate(_BRACES).split(" | ")
        made.append(Use(request, name, json.loads(arguments), result, answer))
    return made


_BRACES = str.maketrans("<>", "{}")
