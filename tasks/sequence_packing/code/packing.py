"""Share segments out among bins, by best-fit decreasing."""


def pack(segments, capacity):
    bins = []
    by_room = [[] for _ in range(capacity)]
    for segment in sorted(segments, key=lambda item: -len(item.tokens)):
        size = len(segment.tokens)
        room = next((room for room in range(size, capacity) if by_room[room]), None)
        if room is None:
            members, room = [], capacity
            bins.append(members)
        else:
            members = by_room[room].pop()
        members.append(segment)
        by_room[room - size].append(members)
    return bins
