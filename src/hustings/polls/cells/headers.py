"""The vocabulary of column headers: which field or statistic a column holds, judging by its header alone."""

from functools import lru_cache
from typing import Literal

from hustings.polls.text import (
    compile_lazily,
    extract_phrases,
    index_phrases,
    normalize_for_matching,
    parse_vocabulary,
)

# In each list, an earlier header wins when a table has both.
_HEADERS_BY_ROLE = {
    "pollster": """
        pollster, pollster name, polling firm, poll source, polling organisation, polling organization,
        polling institute, polling company, polling house, polling agency, institute, institut, firm,
        polling, umfrageinstitut, sondeur, institut de sondage, nom institut, encuestadora, empresa, istituto,
        instituto, sondaggista, peilingsorganisatie, bureau, pracownia, poll, display name,
        pollster rating name, company, agency, organisation, organization, house, survey house, survey,
        conducted by, source, quelle, fuente, brand, polling group, realizzatore, sondaż,
        instituto de pesquisa, contratante pesquisa, pesquisa, peilbureau""",
    "state": "state, state name, state code, state abbreviation, state abbrev, state abb, state po, st",
    "district": "district, cd, congressional district, house district, seat name, seat",
    "seat_number": "seat number, district number",
    "start_date": """
        start date, start, fieldwork start, field start, poll start, date start, started, begin,
        begin date, began, from, date from, first day, beginn, von, anfang, début, inicio, inizio, desde,
        start datum, start dato, begin datum""",
    "end_date": """
        end date, end, fieldwork end, field end, poll end, date end, ended, finish, finished, to,
        date to, until, last day, ende, bis, fin, fine, fim, hasta, end datum, eind datum""",
    "dates": """
        fieldwork date, fieldwork dates, fieldwork, fieldwork period, field dates, field date,
        field period, date s administered, dates administered, date administered, dates conducted,
        date s conducted, date conducted, dates, date s, date range, poll dates, survey dates,
        polling period, period, in field, conducted, administered, zeitraum, befragungszeitraum,
        erhebungszeitraum, feldzeit, dates de réalisation, date de réalisation, période, terrain,
        trabajo de campo, fecha de trabajo de campo, periodo, fechas, termin badania, data badania,
        data s de pesquisa, data da pesquisa, período da pesquisa, veldwerk""",
    "date": "date, poll date, survey date, datum, fecha, data, dato, mid date, when",
    "published": """
        published, publication date, date published, publish date, published at, published on,
        publication, pub date, publ date, release date, released, date released, veröffentlicht,
        veröffentlichung, veröffentlichungsdatum,
        publié, date de publication, publicación, fecha de publicación, pubblicazione,
        data di pubblicazione, created at, created date, created, entry date time et, entry date,
        date added, added""",
    "sample_size": """
        raw sample size, sample size, n, sample n, size, respondents, number of respondents,
        observations, number of observations, interviews, surveyed, sample, umfang, stichprobenumfang,
        befragte, stichprobe, teilnehmer, échantillon, interrogés, muestra, tamaño de la muestra, entrevistas,
        campione, intervistati, amostra, steekproef, próba, tamanho da amostra, wielkość próby,
        surveyed persons, base""",
    "population": """
        population, pop, sample type, voter type, population type, sample population,
        sample subpopulation, universe, screen""",
    "moe": """
        moe, margin of error, error margin, margin error, sampling error, error, fehlertoleranz, fehlerspanne,
        marge d erreur, margen de error, margine di errore, margem de erro, błąd""",
    "partisan": "partisan, affiliation, partisan affiliation, sponsor party, sponsor candidate party",
    "sponsor": """
        sponsor, sponsors, client, commissioner, commissioners, publisher, auftraggeber, committente,
        commanditaire, commanditaires""",
    "poll_id": "poll id, poll slug, survey id",
    "question_id": """
        question id, matchup, question, scenario, question iteration, hypothèse, hypothesis, line up,
        escenario, cenário, szenario""",
    "election": "election date, election day",
    "cycle": "cycle, election year, election cycle",
    "office": "office, office type, office name, chamber",
    "stage": "stage, election stage, election type, race type",
    "round": "round, election round, tour, turno, vuelta, tura, wahlgang, runde",
    "special": "special, special election, is special",
    "reallocated": "ranked choice reallocated, ranked choice round, rcv round",
    "politician": "politician, president, officeholder, governor, person, subject",
    "year": "year, jahr, année, año, anno",
    "answer": """
        answer, candidate, candidate name, choice, response, option, name, kandidat, candidat, candidato,
        kandydat, réponse, respuesta, resposta, risposta, antwort""",
    "full_name": "full name, candidate full name",
    "party": """
        party, candidate party, party name, partei, parti, partido, partito, liste, partij, partia, lista""",
    "pct": """
        pct, percent, percentage, share, vote share, value, support, vote, result, prozent, anteil, wert,
        percentuale, pourcentage, porcentaje, percentual, porcentagem, procent, intentions, intention de vote,
        intentions de vote, intención de voto, intenção de voto, voting intention, poparcie, valore, valor,
        estimate, implied prob""",
    "subgroup": "subgroup, subpopulation, subsample, group, demographic, segment, crosstab, issue, topic",
    "contest": """
        scope, race, contest, election, race name, race id, poll type, question type, parliament,
        parlament, wahl, scrutin, elezione, elección""",
    "area": """
        area, area polled, region, location, geography, geo, place, where, constituency, country, land,
        province, bundesland, riding, county, city, ward, nation, territory, municipality, wahlkreis,
        comunidad, regione""",
}
ROLES = tuple(_HEADERS_BY_ROLE)
COMPOUND_RANK = 100
"""The rank of a header that is not listed, but is composed of a role's words."""

_RANKED_ROLES = {
    normalize_for_matching(header).replace(" ", ""): (role, rank)
    for role, headers in _HEADERS_BY_ROLE.items()
    for rank, header in enumerate(headers.split(","))
}
_DATE_WORDS = parse_vocabulary("""
    date, dates, datum, fecha, data, fieldwork, field, period, terrain, enquête, sondage, campo, encuesta,
    pesquisa, rilevazione, befragung, erhebung, feldzeit, veldwerk, badania, veröffentlicht
""")
# Beside a date word, these say which date it is.
_DATE_QUALIFIERS = {
    "start_date": parse_vocabulary("""
        start, started, starting, begin, beginning, beginn, first, début, inicio, inicial, inizio, anfang,
        początek, rozpoczęcia"""),
    "end_date": parse_vocabulary("""
        end, ended, ending, ende, last, final, fin, fine, fim, eind, einde, koniec, zakończenia"""),
    "published": parse_vocabulary("""
        published, publish, publication, publicación, publicação, publicatie, publikacji, pubblicazione,
        release, released, veröffentlicht, veröffentlichung, divulgação"""),
    "dates": parse_vocabulary("fieldwork, of, de, du, di, del, conducted, administered"),
}
_FINAL_PREPOSITIONS = {  # as the last word: Fieldwork from
    **dict.fromkeys(("from", "von", "van", "dal", "du", "od"), "start_date"),
    **dict.fromkeys(("to", "bis", "tot", "al", "au", "do"), "end_date"),
}
_ROLE_PREFIXES = {
    "pollster": """
        pollster, polling firm, polling organisation, polling organization, polling house, poll source,
        institut, encuestadora""",
    "sample_size": """
        sample size, sample n, taille de l'échantillon, anzahl befragte, anzahl befragter,
        anzahl der befragten""",
    "moe": "margin of error, moe",
}
_ROLE_BY_PREFIX = {
    f"{prefix} ": role for role, text in _ROLE_PREFIXES.items() for prefix in parse_vocabulary(text)
}
_STATISTIC_PHRASES = index_phrases(
    {
        True: """
    id, ids, uuid, weight, weights, wt, influence, adj, adjusted, adjpoll, lead, leads, spread, margin, diff,
    difference, swing, turnout, participation, precision, rating, score, pollscore, grade, cycle, iteration,
    code, number, num, index, seat, seats, majority, total, actual, error, bias, rate, duration, days,
    tracking, timestamp, updated, url, note, notes, comment, comments, method, methods, methodology, question,
    unnamed, rownames, internal, hypothetical, average, sample, vorsprung, abstand, summe, wahlbeteiligung,
    écart, avance, ventaja, diferencia, vantaggio, distacco, affluenza, participación, vantagem, przewaga,
    frekwencja, verschil, opkomst, confidence, deff, electors, std, stderr, sigma,
    quality, qualification, length, cellphone, cellphones, landline, landlines, phone, phones, telephone,
    online, internet, interviews, respondents, response, net, gap, sum, methode, methodik,
    two way, 2 way, day of, electoral vote, electoral votes, design effect
"""
    }
)
_STATISTIC_HEADERS = parse_vocabulary("""
    abs, resp, include, month, quarter, week, wave, term, count, nr, row, x, cell, mobile, web, male, female,
    men, women, age, stars, len, change
""")
_AMBIGUOUS_WORDS = parse_vocabulary("day, weeks, leader, link, mode, lower, upper, rank, ev, evs, se, ci")
_CAMEL_CASE_BOUNDARY = compile_lazily(r"(?<=[a-z]{2})(?=[A-Z][a-zD])")
_PARENTHESES = compile_lazily(r"\([^()]*\)")


def _split_words(header: str) -> str:
    return normalize_for_matching(_CAMEL_CASE_BOUNDARY.sub(" ", header[:200]))


@lru_cache(maxsize=4096)
def find_header_role(header: str) -> tuple[str, int] | None:
    """Return the field that a column with this header holds, and a rank; a lower rank is more certain."""
    if header.strip() in ("%", "±", "+/-"):
        return "pct" if "%" in header else "moe", 50
    words = _split_words(header)
    unbracketed = _split_words(_PARENTHESES.sub("", header[:200])) if "(" in header else words
    if ranked := _RANKED_ROLES.get(words.replace(" ", "")) or _RANKED_ROLES.get(unbracketed.replace(" ", "")):
        return ranked
    role = _find_compound_role(words)
    return (role, COMPOUND_RANK) if role else None


def _find_compound_role(words: str) -> str | None:
    """Return the role of a qualified date ('Fieldwork from'), or of a listed header with more words."""
    for prefix, role in _ROLE_BY_PREFIX.items():
        if f"{words} ".startswith(prefix):
            is_statistic = classify_header(words) == "statistic" if role == "pollster" else "qual" in words
            return None if is_statistic else role  # Pollster rating, Sample size qualification
    tokens = words.split()
    if _DATE_WORDS.isdisjoint(tokens):
        return None
    roles = (role for role, qualifiers in _DATE_QUALIFIERS.items() if not qualifiers.isdisjoint(tokens))
    role = _FINAL_PREPOSITIONS.get(tokens[-1]) or next(roles, "")
    return (
        role
        if role != "dates" or tokens[0] in _DATE_WORDS or not {"date", "dates"}.isdisjoint(tokens)
        else None
    )


def get_header_role(header: str) -> str:
    """Return the role alone, or an empty string."""
    return (find_header_role(header) or ("",))[0]


def classify_header(header: str) -> Literal["statistic", "ambiguous"] | None:
    """Return whether the header names a statistic, such as a lead, a weight or an id, or may name one.

    'EV' is electoral votes or a party, and 'Day' a counter or a surname: the column's values decide.
    """
    words = _split_words(header)
    if (
        words in _STATISTIC_HEADERS
        or extract_phrases(words, _STATISTIC_PHRASES)[0]
        or header.strip() in ("", "#")
    ):
        return "statistic"
    return None if _AMBIGUOUS_WORDS.isdisjoint(words.split()) else "ambiguous"
