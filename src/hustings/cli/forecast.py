"""`hustings forecast`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from hustings.cli import saving
from hustings.cli.berman import Blend
from hustings.cli.congress import print_combined_summary, print_congress_summary
from hustings.cli.forecast_options import AssumptionOptions, ForecastOptions, to_keywords
from hustings.cli.president import print_presidential_summary
from hustings.cli.reading import DatedFileOptions, print_receipt
from hustings.cli.terminal import print_json, print_warning


def forecast(
    year: Annotated[int, Parameter(name="YEAR")],
    /,
    *,
    options: ForecastOptions | None = None,
    model: Literal["dynamic", "berman", "polls", "fundamentals"] = "dynamic",
    blend: Blend | None = None,
    given: Annotated[tuple[str, ...], Parameter(metavar="STATE=D|R")] = (),
    out: Annotated[Path | None, Parameter(metavar="DIR")] = None,
    charts: saving.Formats = (),
    chart_state: Annotated[tuple[str, ...], Parameter(metavar="XX")] = (),
    json: bool = False,
    page_arguments: saving.PageArguments | None = None,
    assumption_options: AssumptionOptions | None = None,
    file_options: DatedFileOptions | None = None,
) -> None:
    """Forecast a US election: the presidency, the Senate, the House, the governors, or all at once.

    Args:
        year: For the presidency 2008 to 2028; for the other offices an even year from 2018 to 2028.
        model: dynamic, the default, combines polls and fundamentals; polls and fundamentals use one part of
            it; berman is Berman's ensemble.
        blend: With --model berman, which blend to forecast from; by default stack. All four are compared.
        given: Assume that a party wins a contest, such as PA=D, PA-7=D or senate:OH=R. May be repeated.
        out: Write the report, the tables and the simulations into this directory.
        chart_state: With --charts, also save the charts of this state or race. May be repeated.
        json: Print one JSON document instead of the summary.
    """
    import hustings

    saving.validate_output_arguments(out, charts, page_arguments, chart_state)
    page_options = saving.parse_page_options(page_arguments)
    keywords = to_keywords(options, assumption_options, file_options)
    result: Any = hustings.forecast(year, model=model, blend=blend, given=given, **keywords)
    if result.office == "all":
        for office in ("president", "house"):
            if office in result.offices:
                _print_poll_receipt(result.offices[office])
    else:
        _print_poll_receipt(result)
    saving.save_result(result, out, charts, page_options, chart_state)
    if json:
        for note in result.notes:
            print_warning(note)
        print_json(result.to_dict())
    elif result.office == "president":
        print_presidential_summary(result)
    elif result.office == "all":
        print_combined_summary(result)
    else:
        print_congress_summary(result)


def _print_poll_receipt(result: Any) -> None:
    receipt = result.polls.receipt
    if receipt.is_empty():
        subject = "presidential" if result.office == "president" else "Senate, House or governor"
        print_warning(f"hustings has no {subject} polls of {result.year}. Give yours with --polls FILE.")
        return
    print_receipt(result.polls)
    if not (receipt["status"] == "used").any() and receipt["reason"].str.starts_with("not known by").any():
        print_warning(f"Every poll is from after {result.as_of}. To use them, give a later --as-of.")
