"""Which cases are of one family, as far as the inputs say."""

from collections.abc import Hashable, Iterable, Mapping


def families_of(ties: Mapping[str, Iterable[Hashable]]) -> dict[str, str]:
    """Name each case's family by one of its cases. Cases that share a tie are related."""
    leaders = {case: case for case in ties}

    def leader(case: str) -> str:
        while leaders[case] != case:
            leaders[case] = case = leaders[leaders[case]]
        return case

    holders: dict[Hashable, str] = {}
    for case, own in ties.items():
        for tie in own:
            leaders[leader(case)] = leader(holders.setdefault(tie, case))
    return {case: leader(case) for case in ties}
