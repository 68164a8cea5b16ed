"""Combine spans that overlap."""

from collections import namedtuple

Span = namedtuple("Span", "start end label")


def precedence(span):
    return span.start - span.end, span.start, span.label


def merge(spans):
    regions = []
    leader = None
    for span in sorted(spans):
        if regions and span.start < regions[-1].end:
            region = regions.pop()
            leader = min(leader, span, key=precedence)
            regions.append(Span(region.start, max(region.end, span.end), leader.label))
        else:
            leader = span
            regions.append(span)
    return regions
