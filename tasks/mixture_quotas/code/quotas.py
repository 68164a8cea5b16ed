"""Decide how many rows each source gives to a mix."""

from fractions import Fraction


def exact_shares(target, weights):
    total = sum(weights.values())
    return {name: Fraction(target * weight, total) for name, weight in weights.items()}


def round_shares(shares):
    quotas = {name: int(share) for name, share in shares.items()}
    spare = int(sum(shares.values())) - sum(quotas.values())
    for name in sorted(shares, key=lambda name: quotas[name] - shares[name])[:spare]:
        quotas[name] += 1
    return quotas


def plan_quotas(target, weights, pools):
    weights = {name: weight for name, weight in weights.items() if weight > 0}
    shares = exact_shares(target, weights)
    short = {
        name: len(pools[name]) for name in shares if len(pools[name]) < shares[name]
    }
    if short:
        others = {name: weights[name] for name in weights if name not in short}
        return short | plan_quotas(target - sum(short.values()), others, pools)
    return round_shares(shares)
