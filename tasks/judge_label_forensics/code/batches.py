"""Work out which item each of the judge's results is about."""


def request_key(record):
    return record["batch"], record["request_id"]


def attach_items(requests, results):
    item_ids = {request_key(request): request["item_id"] for request in requests}
    return [{**result, "item_id": item_ids[request_key(result)]} for result in results]
