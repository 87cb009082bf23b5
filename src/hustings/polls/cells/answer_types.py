"""Classifies an answer's label as other, undecided or a non-vote. Labels match as a whole."""

from typing import Literal

from hustings.polls.text import (
    compile_lazily,
    extract_phrases,
    index_phrases,
    normalize_for_matching,
    parse_vocabulary,
)

AnswerType = Literal["candidate", "joint list", "other", "undecided", "non-vote"]

# A label that joins several types, such as "Other/Undecided", takes the first of them.
_PHRASES: dict[AnswerType, str] = {
    "undecided": """
        undecided, undecideds, undec, uncertain, unsure, not sure, notsure, don't know, dont know,
        dontknow, do not know, dkna, dk na, dk ref, no opinion, noopinion, no answer, no ans, no response,
        no reply, no preference, no party, no political party, no candidate, refused, refusal, refusals,
        prefer not to, cannot say, can't say, cant say, not decided, alternate answers, depends,
        doesn't matter, does not matter, skipped, unentschieden, unentschiedene, unentschlossen,
        unentschlossene, weiß nicht, keine angabe, indécis, indécises, indeciso, indecisos, indecisas,
        indecisi, nsp, nspp, ne se prononce pas, ne se prononcent pas, ne sait pas, ne savent pas,
        sans opinion, no sabe, no saben, no contesta, no contestan, no responde, no responden, ns nc,
        ns nr, não sabe, não sabem, não sei, não soube, não souberam, não respondeu, não responderam,
        não opinou, não opinaram, non sa, non so, non risponde, non indica, incerti, nie wiem,
        niezdecydowani, trudno powiedzieć, weet niet, weet het niet, vet ikke, ved ikke, vet ej, vet inte,
        osäkra, usikre, nerozhodnutí, bizonytalan, bizonytalanok, kararsız, kararsızlar, kararsızım,
        doesnt matter, não responde, não opina, não opinam, indecisa, indecise,
        too early to say""",
    "non-vote": """
        not vote, not voting, not be voting, wouldn't vote, wouldnt vote, won't vote, wont vote,
        didn't vote, no vote, non voter, non voters, nonvoter, nonvoters, non voting, non voto,
        non votanti, abst, abstain, abstained, abstaining, abstainers, abstention, abstentions,
        abstención, abstenção, abstenções, astenuti, astensione, absentos, ausentes, neither, none,
        nobody, no one, against all, spoilt, spoiled, invalid, blanks, blank vote, blank votes,
        blank ballot, blank ballots, nicht wählen, nichtwähler, ungültig, ungültige, vote blanc,
        bulletin blanc, blancs, nuls, aucun, aucune, en blanco, em branco, voto blanco, voto branco,
        blancos, brancos, nulo, nulos, nula, ningún, ninguno, ninguna, nenhum, ninguém, no votaría,
        não vota, não votaria, não votar, scheda bianca, bianche, nie głosuję, nie zagłosuję,
        niet stemmen, won't be voting, nonvoting, abstainer, nichtwählerinnen, nulas, não votará,
        não vai votar, nie głosowałbym, nie zagłosowałbym, stay home, stay at home""",
    "other": """
        other, others, oth, someone else, some one else, somebody else, another, third party, third parties,
        minor parties, write in, write ins, sonstige, sonstigen, sonstiger, sonst, andere, anderen, übrige,
        autre, autres, otro, otra, otros, otras, altri, altro, outro, outra, outros, outras, overig, overige,
        overigen, övriga, pozostałe, inna partia, inne partie, ostatní, egyéb, muut, diğer""",
}
_TYPES_BY_PHRASE = index_phrases(_PHRASES)
_AMBIGUOUS_WORDS: dict[str, AnswerType] = {
    **dict.fromkeys(("blanco", "branco", "blanc", "blank", "nul", "null", "nota", "void"), "non-vote"),
    **dict.fromkeys(("andre", "andra", "inne", "inni"), "other"),
    **dict.fromkeys(("dk", "und"), "undecided"),
}
_FILLER_WORDS = _AMBIGUOUS_WORDS.keys() | parse_vocabulary("""
    or, and, e, y, o, ou, et, oder, a, an, the, of, these, them, above, some, all, any, total, yet, still,
    will, would, i, m, vote, votes, voters, voto, votos, party, parties, candidate, candidates, named, listed,
    person, option, choice, answer, answers, to, na, n, ns, nc, nr, ref, vol, pct, percent, share, parteien,
    partis, candidat, candidats, partido, partidos, candidato, candidatos, partiti, partie, partijen, partier,
    ballot, ballots, schede, nulle, deles, dos, de, los, anteriores, did, it, say, support, preference, würde,
    bulletins
""")
_MAX_NAME_LIKE_LENGTH = 6
_NEVER_NAMES = ("other", "others", "oth", "none", "abst", "blanks", "und")
_OTHERS_PREFIXES = ("other ", "others ", "oth ", "sonstige ", "autres ", "altri ", "otros ", "outros ")
_POLARITIES = index_phrases(
    {
        1: """
            approve, approval, approving, approves, favorable, favourable, yes, support, satisfied,
            right direction, right track""",
        -1: """
            disapprove, disapproval, disapproving, disapproves, unfavorable, unfavourable, no, oppose,
            dissatisfied, wrong track, wrong direction""",
    }
)
_NEGATED_VERB = compile_lazily(  # "Haven't decided", "Não irá votar", "Sin definir"
    r"(?:\w+ ){0,2}(?:not?|\w+n t|dont|wont|nao|non|nicht|nie|niet|sin|sem) (?:\w+ ){0,2}"
    r"(?:(?P<vote>vot(?:e|ing|o|a|ar|ara|aria|are|ero)|wahlen|stemmen|(?:za)?g[lł]os\w+)"
    r"|deci[ds]\w+|defin\w+|know|sure|say|care|matter|sab(?:en?|em)|contestan?|respond\w+|opin\w+)(?: yet)?"
)
_QUALIFIER = compile_lazily(r"(?<=\w)\s?\([^()]*\)")


def classify_label(label: str) -> AnswerType:
    """Return the type that `label` has by its words alone.

    >>> [classify_label(label) for label in ("André Costa", "Branco/Nulo", "Não sabe", "Other parties")]
    ['candidate', 'non-vote', 'undecided', 'other']
    """
    words = normalize_for_matching(_QUALIFIER.sub("", label) if "(" in label else label)
    if all(map(_get_ambiguous_type, label.split("/"))):
        return _AMBIGUOUS_WORDS[words.split()[0]]
    types, remainder = extract_phrases(words, _TYPES_BY_PHRASE)
    if types and (_FILLER_WORDS.issuperset(remainder.split()) or words.startswith(_OTHERS_PREFIXES)):
        types.update(filter(None, map(_get_ambiguous_type, label.split("/"))))
        return next(filter(types.__contains__, _PHRASES))
    if negation := _NEGATED_VERB.fullmatch(words):
        return "non-vote" if negation["vote"] else "undecided"
    return "candidate"


def is_ambiguous_label(label: str) -> bool:
    """Return whether `label` is a name in one language and no candidate in another, as Blanco or Andre is."""
    return _get_ambiguous_type(label) is not None and label.strip(" .").lower() not in _NEVER_NAMES


def _get_ambiguous_type(label: str) -> AnswerType | None:
    return _AMBIGUOUS_WORDS.get(label.strip(" .").lower())


def is_name_like_label(label: str) -> bool:
    """Return whether a label for others or non-voters is one short word, as a surname or a party may be."""
    return label.isalpha() and len(label) <= _MAX_NAME_LIKE_LENGTH and label.lower() not in _NEVER_NAMES


def parse_polarity(label: str) -> int:
    """Return +1 for approve, yes and their synonyms, -1 for their opposites, and 0 for any other label."""
    return _POLARITIES.get(normalize_for_matching(label).removeprefix("total ").removesuffix(" total"), 0)
