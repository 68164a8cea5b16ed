"""Clean each page and decide whether enough of it is left."""

from privacy import redact


def count_words(paragraphs):
    return sum(len(paragraph.split()) for paragraph in paragraphs)


def unpublished(paragraphs, published):
    return [paragraph for paragraph in paragraphs if paragraph not in published]


def release(rows, min_words):
    published = set()
    for row in rows:
        paragraphs = redact(row["text"]).split("\n\n")
        fresh = unpublished(paragraphs, published)
        if count_words(fresh) < min_words:
            continue
        published.update(fresh)
        yield {"id": row["id"], "url": row["url"], "text": "\n\n".join(fresh)}
