"""Combines the questions of several tables, and gives each answer one name."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import polars as pl

from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.polls import limits
from hustings.polls.cells.answers import Answer, get_name_key, get_surname, is_short_for, require_one_match
from hustings.polls.parsing.answers import MAX_ANSWERS
from hustings.polls.questions import Questions
from hustings.polls.schema import QUESTION_FIELDS
from hustings.polls.text import clean_text


def combine_questions(parts: Sequence[Questions]) -> Questions:
    """Concatenate tables, taking 'Biden' in one and 'Joe Biden' in another for the same name."""
    if len(parts) == 1:
        return parts[0]
    label = format_list((part.label for part in parts), 3, None)
    parts = _qualify_namesakes(parts)
    common_names = _find_common_names(parts, label)
    fields = []
    row_audits = []
    answers: dict[str, Answer] = {}
    question_offset = 0
    source_offset = 0
    parts = [part.rename({name: common_names[name] for name in part.names}) for part in parts]
    for part in _record_race_parties(parts):
        fields.append(part.fields.with_columns(pl.col("source") + source_offset))
        row_audits.append(part.row_audit.with_columns(pl.col("question") + question_offset))
        question_offset += len(part)
        source_offset += 1 + (part.fields.select(pl.max("source")).item() or 0)
        for name, answer in part.answers.items():
            answers[name] = _merge_answers(answers.get(name, answer), answer)
    limits.check_limit(question_offset * len(answers), limits.MAX_CELLS, "shares", label)
    combined = Questions(
        fields=pl.concat(fields),
        shares=pl.concat([part.shares for part in parts], how="diagonal"),
        row_audit=pl.concat(row_audits),
        columns=pl.concat(part.columns for part in parts),
        answers=answers,
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        inputs=tuple(dict.fromkeys(path for part in parts for path in part.inputs)),
    )
    merged = {
        name: f"share: merged into {common!r}" for name, common in common_names.items() if common != name
    }
    return combined.annotate_columns(merged)


def _record_race_parties(parts: Sequence[Questions]) -> list[Questions]:
    """Fill in `race_parties` for each name whose party is not the same in every table."""
    parties: dict[str, set[str]] = defaultdict(set)
    for part in parts:
        for name, party in part.parties.items():
            parties[name] |= {party, *(other for _, _, other in part.answers[name].race_parties)}
    recorded = []
    for part in parts:
        answers = dict(part.answers)
        for name, party in part.parties.items():
            if len(parties[name]) > 1 and not answers[name].race_parties:
                race_parties = tuple((*race, party) for race in part.get_races(name))
                answers[name] = replace(answers[name], race_parties=race_parties)
        recorded.append(replace(part, answers=answers))
    return recorded


def _merge_answers(first: Answer, second: Answer) -> Answer:
    return replace(
        first,
        party=first.party or second.party,
        race_parties=tuple(dict.fromkeys((*second.race_parties, *first.race_parties))),
        polarity=first.polarity or second.polarity,
        measure=first.measure or second.measure,
        full_name=first.full_name or second.full_name,
        aliases=tuple(dict.fromkeys((*first.aliases, *second.aliases))),
    )


def _qualify_namesakes(parts: Sequence[Questions]) -> list[Questions]:
    """Use the full name where tables give one label to different people, such as Brown in two states."""
    full_names: dict[str, list[str]] = defaultdict(list)
    for part in parts:
        for name, answer in part.answers.items():
            if answer.full_name:
                full_names[name].append(answer.full_name)
    shared = {
        name
        for name, (first, *others) in full_names.items()
        if not all(is_short_for(first, other) or is_short_for(other, first) for other in others)
    }
    qualified = []
    for part in parts:
        new_names = {name: part.answers[name].full_name or name for name in shared & part.answers.keys()}
        renamed = part.rename(new_names)
        short_names = {new: replace(renamed.answers[new], short_name=old) for old, new in new_names.items()}
        qualified.append(replace(renamed, answers={**renamed.answers, **short_names}))
    return qualified


def _find_common_names(parts: Sequence[Questions], label: str) -> dict[str, str]:
    """Return one spelling for each name. Two names that stand in one table are never the same."""
    table_indices: dict[str, set[int]] = defaultdict(set)
    answers: dict[str, Answer] = {}
    for index, part in enumerate(parts):
        for name, answer in part.answers.items():
            table_indices[name].add(index)
            answers[name] = _merge_answers(answers.get(name, answer), answer)
    limits.check_limit(len(answers), MAX_ANSWERS, "candidates", label)
    common_names = {name: name for name in answers}

    def is_same_person(short_name: str, name: str) -> bool:
        short = answers[short_name]
        other = answers[name]
        is_compatible = short.measure == other.measure and {short.party, other.party} != {"dem", "rep"}
        return is_compatible and is_short_for(short.full_name or short_name, other.full_name or name)

    def get_opinion_key(name: str) -> object:  # approve, approval, and yes beside a politician's name
        answer = answers[name]
        return (answer.measure, answer.polarity) if answer.measure and answer.polarity else name

    passes: tuple[tuple[Callable[[str], object], Callable[[str, str], bool] | None], ...] = (
        (get_name_key, None),
        (get_opinion_key, None),
        (get_surname, is_same_person),
    )
    for get_key, is_same in passes:
        groups = defaultdict(list)
        for name in table_indices:
            groups[get_key(name)].append(name)
        for group in groups.values():
            for name in sorted(group, reverse=True):
                others = sorted(other for other in group if other != name and other in table_indices)
                others = [other for other in others if is_same(name, other)] if is_same else others[:1]
                if len(others) == 1 and table_indices[name].isdisjoint(table_indices[others[0]]):
                    table_indices[others[0]] |= table_indices.pop(name)
                    common_names = {
                        old: others[0] if new == name else new for old, new in common_names.items()
                    }
    return common_names


def apply_labels(questions: Questions, labels: Mapping[str, str]) -> Questions:
    """Rename answers. Answers that get one name become one, unless some question offers both."""
    parameter = format_parameter("label")
    new_names = {}
    for query, text in labels.items():
        name = require_one_match(query, questions.find_all(query), questions.names, parameter)
        new_name = clean_text(text)
        if not new_name or new_name in (*QUESTION_FIELDS, "date", "poll"):
            raise InputError(f"{parameter}: {text!r} cannot be the name of {query!r}. Choose another.")
        new_names[name] = new_name
    new_names_by_key = {get_name_key(new_name): new_name for new_name in new_names.values()}
    groups = defaultdict(list)
    for name in questions.names:
        groups[new_names.get(name) or new_names_by_key.get(get_name_key(name), name)].append(name)
    entries: dict[str, str] = {}
    for new_name, (first, *others) in groups.items():
        for other in others:
            shares = questions.shares
            if (shares[first].is_not_null() & shares[other].is_not_null()).any():
                raise InputError(
                    f"{parameter}: {first!r} and {other!r} are answers to one question, "
                    f"so they cannot both be called {new_name!r}."
                )
            answers = {
                **questions.answers,
                first: _merge_answers(questions.answers[first], questions.answers[other]),
            }
            questions = replace(
                questions, shares=shares.with_columns(shares[first].fill_null(shares[other])), answers=answers
            )
            questions = questions.select_names([name for name in questions.names if name != other])
        entries |= {name: f"share: labelled {new_name!r}" for name in (first, *others) if name != new_name}
    return questions.rename({names[0]: new_name for new_name, names in groups.items()}).annotate_columns(
        entries
    )
