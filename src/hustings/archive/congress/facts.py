"""Facts of public record that no file of the archive holds. Sources: docs/data-corrections.md."""

import polars as pl

PRINCIPAL_INDEPENDENTS = pl.DataFrame(
    [
        (year, office, race, surname, side, caucus)
        for office, race, surname, side, caucus, years in (
            ("senate", "VT", "sanders", "dem", "dem", (2006, 2012, 2018, 2024)),
            ("senate", "ME", "king", "dem", "dem", (2012, 2018, 2024)),
            ("senate", "CT", "lieberman", "rep", "dem", (2006,)),
            ("senate", "KS", "orman", "dem", "ind", (2014,)),
            ("senate", "UT", "mcmullin", "dem", "ind", (2022,)),
            ("senate", "NE", "osborn", "dem", "ind", (2024,)),
            ("house", "VT-1", "sanders", "dem", "dem", (1998, 2000, 2002, 2004)),
            ("house", "VA-5", "goode", "rep", "rep", (2000,)),
            ("governor", "AK", "walker", "dem", "ind", (2014,)),
        )
        for year in years
    ],
    schema=["year", "office", "race", "surname", "side", "caucus"],
    orient="row",
)
"""Independents who held the seat or stood in place of a party's nominee, with the side that they took."""

APPOINTED_INCUMBENTS = pl.DataFrame(
    [
        (1982, "senate", "ME", "George Mitchell", "dem"),
        (1988, "senate", "NE", "David Karnes", "rep"),
        (1990, "senate", "HI-S", "Daniel Akaka", "dem"),
        (1990, "senate", "IN-S", "Dan Coats", "rep"),
        (1992, "senate", "CA-S", "John Seymour", "rep"),
        (1994, "senate", "PA", "Harris Wofford", "dem"),
        (1994, "senate", "TX", "Kay Bailey Hutchison", "rep"),
        (1998, "senate", "OR", "Ron Wyden", "dem"),
        (2000, "senate", "GA-S", "Zell Miller", "dem"),
        (2000, "senate", "RI", "Lincoln Chafee", "rep"),
        (2002, "senate", "MO-S", "Jean Carnahan", "dem"),
        (2004, "senate", "AK", "Lisa Murkowski", "rep"),
        (2006, "senate", "NJ", "Robert Menendez", "dem"),
        (2008, "senate", "MS-S", "Roger Wicker", "rep"),
        (2008, "senate", "WY-S", "John Barrasso", "rep"),
        (2010, "senate", "CO", "Michael Bennet", "dem"),
        (2010, "senate", "NY-S", "Kirsten Gillibrand", "dem"),
        (2012, "senate", "NV", "Dean Heller", "rep"),
        (2014, "senate", "HI-S", "Brian Schatz", "dem"),
        (2014, "senate", "SC-S", "Tim Scott", "rep"),
        (2018, "senate", "MN-S", "Tina Smith", "dem"),
        (2018, "senate", "MS-S", "Cindy Hyde-Smith", "rep"),
        (2020, "senate", "AZ-S", "Martha McSally", "rep"),
        (2020, "senate", "GA-S", "Kelly Loeffler", "rep"),
        (2022, "senate", "CA", "Alex Padilla", "dem"),
        (2024, "senate", "NE-S", "Pete Ricketts", "rep"),
        (2026, "senate", "FL-S", "Ashley Moody", "rep"),
        (2026, "senate", "OH-S", "Jon Husted", "rep"),
        (2002, "governor", "TX", "Rick Perry", "rep"),
        (2002, "governor", "WI", "Scott McCallum", "rep"),
        (2004, "governor", "IN", "Joe Kernan", "dem"),
        (2006, "governor", "CA", "Arnold Schwarzenegger", "rep"),
        (2006, "governor", "CT", "Jodi Rell", "rep"),
        (2006, "governor", "NE", "Dave Heineman", "rep"),
        (2010, "governor", "AK", "Sean Parnell", "rep"),
        (2010, "governor", "AZ", "Jan Brewer", "rep"),
        (2010, "governor", "IL", "Pat Quinn", "dem"),
        (2010, "governor", "UT", "Gary Herbert", "rep"),
        (2012, "governor", "ND", "Jack Dalrymple", "rep"),
        (2016, "governor", "OR", "Kate Brown", "dem"),
        (2018, "governor", "AL", "Kay Ivey", "rep"),
        (2018, "governor", "IA", "Kim Reynolds", "rep"),
        (2018, "governor", "SC", "Henry McMaster", "rep"),
        (2020, "governor", "MO", "Mike Parson", "rep"),
        (2022, "governor", "NY", "Kathy Hochul", "dem"),
        (2022, "governor", "RI", "Dan McKee", "dem"),
        (2026, "governor", "SD", "Larry Rhoden", "rep"),
    ],
    schema=["year", "office", "race", "name", "side"],
    orient="row",
)
"""Incumbents who took office in mid-term: by appointment, succession or an unlisted election."""

TWO_TERM_STATES = tuple(
    "AK AL AR AZ CA CO DE FL GA HI IN KS KY LA MD ME MI MO MS MT NC NE NJ NM NV OH OK OR PA RI SC SD TN WV WY".split()  # noqa: E501, SIM905
)
"""States whose governor may not serve a third consecutive term."""

LATE_PRIMARY_STATES = ("DE", "MA", "NH", "NY", "RI")
"""States that held a primary in September in some year from 2018 to 2024; the latest was on 15 September."""

MID_DECADE_REDRAWS = {
    2004: ("TX",),
    2006: ("GA", "TX"),
    2016: ("FL", "NC", "VA"),
    2018: ("PA",),
    2020: ("NC",),
    2024: ("AL", "GA", "LA", "NC", "NY"),
    2026: ("AL", "CA", "FL", "LA", "NC", "OH", "TN", "TX", "UT"),
}
"""States whose House map changed between censuses, as far as the archive's presidential shares follow."""

LATE_REDRAW_SHARES = {
    "AL": "31.8 42.8 26.5 16.5 35.2 32.6 59.0",
    "FL": "31.2 40.8 39.4 44.0 39.2 34.8 43.7 41.8 41.0 62.1 42.1 42.2 43.3 44.7 40.0 43.1 "
    "38.9 41.4 34.8 68.8 41.8 44.7 57.0 69.5 45.4 40.7 42.7 37.2",
    "LA": "30.5 74.4 31.7 32.7 32.8 33.8",
}
"""Harris's two-party percent of 2024 in each district, from the first, of the states that were redrawn for
2026 after the archive's shares were compiled. Model-transcribed from data-entry/house_pres_2026_dist.csv in
the GitHub repository rickyawesome99/election-map, at commit 12dc9c4."""

SPECIAL_SENATE_SEATS_2026: tuple[tuple[str, int], ...] = (("FL", 3), ("OH", 3))

SENATE_WINNERS_2026 = {
    "dem": "AK CO DE GA IA IL KS MA ME MI MN MS NC NH NJ NM OH-S OR RI SC TX VA",
    "rep": "AL AR FL-S ID KY LA MT NE OK SD TN WV WY",
}
"""The races that each party led in the uncertified counts of 21 to 24 November 2026, on which the GitHub
repositories rickyawesome99/election-map and KeepTheOutliers/margin-of-error agree. Used for 2028 only."""

NATIONAL_PRESIDENT_SHARES = {2016: 51.113, 2020: 52.268, 2024: 49.250}
"""The Democrat's two-party percent in `results()`, so that a share can become a lean without the archive."""

MIDTERM_VICE_PRESIDENTS = {2018: "rep", 2022: "dem", 2026: "rep"}
