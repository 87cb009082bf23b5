"""What every result offers: a JSON document, files, charts and a notebook view.

`report` imports the results, so a result cannot import it. Each result class instead names its renderer as an
entry point, which is loaded when a chart or a page is first asked for.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Literal, Protocol, Self

from hustings.errors import InputError, format_parameter
from hustings.forecasts.page_options import PageOptions
from hustings.output import write_files

ChartFormat = Literal["png", "svg", "csv"]


class ChartCollection(Protocol):
    """A result's charts by name."""

    def __getitem__(self, name: str) -> Any: ...

    def __iter__(self) -> Iterator[str]: ...

    def render_files(self, formats: Sequence[str], states: Sequence[str] = ()) -> dict[str, bytes]: ...


class Charted:
    """Has charts and a notebook view."""

    renderer: ClassVar[str]
    """The module with `build_charts`, `build_heading` and, for a `Result`, `render_page`."""

    page_options = PageOptions()

    def with_page_options(self, page_options: PageOptions | None) -> Self:
        """Return a copy whose page and charts use `page_options`. Computed tables are shared."""
        if page_options is None:
            return self
        if not isinstance(page_options, PageOptions):
            raise InputError(
                f"{format_parameter('page_options')} must be a hustings.PageOptions; "
                f"got {type(page_options).__name__}."
            )
        first_date = page_options.first_chart_date
        as_of = getattr(self, "as_of", None)
        if first_date and as_of and first_date > as_of:
            raise InputError(
                f"{format_parameter('chart_since')}: {first_date} is after the as-of date, {as_of}. "
                "Choose an earlier date."
            )
        result = copy(self)
        object.__setattr__(result, "page_options", page_options)
        return result

    @property
    def charts(self) -> ChartCollection:
        """The charts by name. Each can be saved as PNG, SVG or CSV, and shows itself in a notebook."""
        charts = resolve_name(self.renderer).build_charts(self)
        configured_charts: ChartCollection = charts.with_options(self.page_options)
        return configured_charts

    def _repr_html_(self) -> str:
        render_notebook = resolve_name("hustings.report.page:render_notebook")
        return str(render_notebook(resolve_name(self.renderer).build_heading(self), self.charts))


class Result(Charted, ABC):
    """The base of the frozen results of `forecast`, `average` and `backtest`."""

    inputs: tuple[Path, ...]
    """The files that were read, which `save` never overwrites."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the document that `--json` prints."""

    @abstractmethod
    def data_files(self) -> dict[str, bytes]:
        """Return the JSON, CSV and Parquet files that `save` writes, by name."""

    @property
    def subpages(self) -> Mapping[str, "Result"]:
        """The results whose pages and charts `save` also writes, by subdirectory."""
        return {}

    def to_html(self, page_options: PageOptions | None = None) -> str:
        """Render the report: one page that needs no other file and no network."""
        return str(resolve_name(self.renderer).render_page(self.with_page_options(page_options)))

    def save(
        self,
        folder: str | PathLike[str],
        charts: ChartFormat | Iterable[ChartFormat] = (),
        states: str | Iterable[str] = (),
        page_options: PageOptions | None = None,
    ) -> list[Path]:
        """Write what `--out` writes, and each chart in the formats `charts`, with those of `states`."""
        formats = _to_list(charts)
        result = self.with_page_options(page_options)
        files = result.data_files() | result._render_files(formats, _to_list(states))
        for subdirectory, subpage in result.subpages.items():
            subpage_files = subpage.with_page_options(result.page_options)._render_files(formats, [])
            files |= {f"{subdirectory}/{name}": content for name, content in subpage_files.items()}
        return write_files(Path(folder), files, self.inputs)

    def _render_files(self, formats: list[str], states: list[str]) -> dict[str, bytes]:
        chart_files = self.charts.render_files(formats, states) if formats or states else {}
        return {"report.html": self.to_html().encode()} | chart_files


def _to_list(values: str | Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)
