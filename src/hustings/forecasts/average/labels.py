"""The text that people read for each name. Tables and files keep the names as the input spelled them."""

from hustings.polls import Answer, Polls

_GENERIC_OPINION_NAMES = ("yes", "no", "approval", "disapproval")
_OPINION_LABELS = {
    "approval": {1: "Approve", -1: "Disapprove"},
    "favorability": {1: "Favourable", -1: "Unfavourable"},
}
_HEADER_LABELS = {"alternate_answers": "Unsure or other"}


def find_rating_measure(polls: Polls) -> str | None:
    """Return `approval` or `favorability`, if the polls rate someone."""
    measures = [polls.contest.measure, *(polls.answers[name].measure for name in polls.shown_names)]
    return next((measure for measure in measures if measure in _OPINION_LABELS), None)


def build_labels(polls: Polls) -> dict[str, str]:
    """Map each name to a distinct label. They differ only for a header such as `yes` or `no_opinion`."""
    measure = find_rating_measure(polls)
    labels = {name: name for name in polls.names}
    for name in labels:
        if (label := _format_label(name, polls.answers[name], measure)) not in labels.values():
            labels[name] = label
    return labels


def _format_label(name: str, answer: Answer, measure: str | None) -> str:
    if answer.polarity and measure and name.casefold() in _GENERIC_OPINION_NAMES:
        return _OPINION_LABELS[measure][answer.polarity]
    if name.islower() and (answer.polarity or not answer.is_candidate):
        return _HEADER_LABELS.get(name, name.replace("_", " ").capitalize())
    return name
