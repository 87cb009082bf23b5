"""Finding a party by any of its names."""

import re
from collections.abc import Iterable, Mapping, Sequence

from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.polls.cells.answers import get_name_key, is_noncandidate_response
from hustings.polls.text import normalize_for_matching, parse_vocabulary

_GENERIC_WORDS = frozenset(("the", "party", "die", "partei", "partido", "parti", "partij", "partia"))
_INDEPENDENT_LABELS = parse_vocabulary("ind, indep, independent, no party, no affiliation, non party")
_PLURAL_INDEPENDENT_LABELS = parse_vocabulary(
    "independents, independent candidates, independants, independientes, independentes, indipendenti, "
    "einzelbewerber, parteilose, unabhangige, onafhankelijken"
)
_COMPONENT_SEPARATOR = re.compile(r"\s[-–]\s|[()]")


def is_pooled_name(name: str) -> bool:
    """Whether `name` stands for blank votes or several parties together, which win no seat."""
    return (name[:1] + name[-1:]) in ("()", "[]") or is_noncandidate_response(name)


def is_independent_label(name: str) -> bool:
    """Whether `name` stands for one or several candidates of no party."""
    return normalize_for_matching(name) in _INDEPENDENT_LABELS or is_independents_total(name)


def is_independents_total(name: str) -> bool:
    """Whether `name` is a plural, which adds up the votes of candidates who do not share them."""
    return normalize_for_matching(name) in _PLURAL_INDEPENDENT_LABELS


class PartyIndex:
    """Looks up `names` by spelling, by a system's `aliases`, or by an abbreviation written beside a name."""

    def __init__(self, names: Iterable[str], aliases: Mapping[str, Sequence[str]]) -> None:
        self.names = list(names)
        self._canonical_keys = {
            get_name_key(alias): get_name_key(name) for name, others in aliases.items() for alias in others
        }
        self._names_by_key: dict[tuple[int, str], list[str]] = {}
        for name in self.names:
            for key in dict.fromkeys(self._list_keys(name)):
                self._names_by_key.setdefault(key, []).append(name)

    def _list_keys(self, name: str) -> list[tuple[int, str]]:
        """Return (precedence, key) pairs, the strictest comparison first."""
        words = [word for word in normalize_for_matching(name).split() if word not in _GENERIC_WORDS]
        components = [part for part in _COMPONENT_SEPARATOR.split(name) if part.strip()]
        loose_names = [" ".join(words) + "+" * name.endswith("+"), *components]
        return [
            (0, name),
            (1, get_name_key(name)),
            (2, self._get_canonical_key(name)),
            *((3, self._get_canonical_key(loose_name)) for loose_name in loose_names if loose_name),
        ]

    def _get_canonical_key(self, name: str) -> str:
        key = get_name_key(name)
        return self._canonical_keys.get(key, key)

    def find_all(self, name: str) -> list[str]:
        """Return the names that match `name` under the strictest comparison that matches any."""
        for key in self._list_keys(name.strip())[:4]:
            if key in self._names_by_key:
                return self._names_by_key[key]
        return []

    def find(self, name: str) -> str | None:
        """Return the one name that matches, or None."""
        matches = self.find_all(name)
        return matches[0] if len(matches) == 1 else None

    def get(self, name: str, parameter: str) -> str:
        """Return the one name that matches, or raise InputError about `parameter`."""
        matches = self.find_all(name)
        if len(matches) > 1:
            raise InputError(f"{format_parameter(parameter)}: {name!r} could be {format_list(matches)}.")
        if not matches:
            raise InputError(
                f"{format_parameter(parameter)}: {name[:80]!r} is not one of {format_list(self.names, 30)}."
            )
        return matches[0]

    def get_groups(self, groups: Sequence[str | Sequence[str]], parameter: str) -> list[list[str]]:
        """Resolve groups of names. A string is split at its commas, unless it is one party's name."""
        resolved_groups = []
        for group in [groups] if isinstance(groups, str) else groups:
            if isinstance(group, str):
                group = [group] if group in self.names else list(filter(str.strip, group.split(",")))
            members = [self.get(name.strip(), parameter) for name in group]
            if not members or len(set(members)) < len(members):
                raise InputError(
                    f"{format_parameter(parameter)}: name each party of a group once; got {members}."
                )
            resolved_groups.append(members)
        return resolved_groups
