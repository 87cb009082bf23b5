"""Rendering a template and charts as one self-contained HTML file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hustings import formatting
from hustings.forecasts.base import ChartCollection
from hustings.report import style
from hustings.report.chart import SVG_ATTRIBUTES, Chart, Charts
from hustings.report.draw.canvas import DESKTOP_WIDTH, PHONE_WIDTH, Canvas
from hustings.report.draw.colors import to_dark_theme
from hustings.report.draw.scales import format_date
from hustings.report.draw.text import escape_text, replace_control_characters

_SVG_COLOR_PATTERN = re.compile(r' (fill|stroke)="(#[0-9a-f]{3,6})"')
_SWATCH_COLOR_PATTERN = re.compile(r'class="swatch" style="background: (#[0-9a-f]{6})"')


@dataclass(frozen=True)
class Heading:
    """The top of a page. `PageOptions.title` replaces `overline`, and `notes` are shown prominently."""

    overline: str
    title: str
    sentence: str
    notes: tuple[str, ...] = field(default=(), kw_only=True)


@dataclass
class _FigureRenderer:
    """Draws a page's charts. Their tooltips are indices into one list, so that each text is written once."""

    tooltip_indices: dict[str, int] = field(default_factory=dict)

    def __call__(self, chart: Chart, name: str, level: int = 2) -> Markup:
        images = "".join(self._render_svg(chart, width) for width in (DESKTOP_WIDTH, PHONE_WIDTH))
        caption = f"<h{level}>{escape_text(chart.title)}</h{level}><p>{escape_text(chart.note)}</p>"
        return Markup(
            f'<figure data-chart="{escape_text(name)}"><figcaption>{caption}</figcaption>{images}</figure>'
        )

    def _render_svg(self, chart: Chart, width: int) -> str:
        canvas = Canvas(width)
        chart.draw(canvas)
        indices = self.tooltip_indices
        triples = [
            number
            for x, y, text in canvas.tooltips
            for number in (x, y, indices.setdefault(text, len(indices)))
        ]
        # A chart with no tooltips of its own, a map, is made of buttons.
        role = 'role="group"'
        if triples:
            role = f'role="img" tabindex="0" data-tooltips="{msgspec.json.encode(triples).decode()}"'
        return (
            f'<svg class="{"narrow" if canvas.is_narrow else "wide"}" '
            f'viewBox="0 0 {width} {canvas.height:.0f}" aria-label="{escape_text(chart.title)}" {role} '
            f"{SVG_ATTRIBUTES}>{''.join(canvas.elements)}</svg>"
        )


def render_template(
    template: str,
    heading: Heading,
    charts: ChartCollection,
    *,
    style_sheets: Sequence[str] = (),
    theme_rules: str = "",
    **values: Any,
) -> str:
    """Render `template`, which extends `base.html`.

    Args:
        charts: `result.charts`, which carries the page options.
        style_sheets: Assets to include after `page.css`.
        theme_rules: Generated CSS to include after those.
    """
    assert isinstance(charts, Charts)
    heading = replace(heading, overline=charts.options.title or heading.overline)
    environment = _create_environment()
    body = environment.get_template(template).render(
        heading=heading, charts=charts, figure=_FigureRenderer(), **values
    )
    return environment.get_template("document.html").render(
        heading=heading,
        body=Markup(body),
        theme_rules=Markup(_build_theme_rules(body) + theme_rules),
        style_sheets=style_sheets,
        # A CSS escape, so that the style sheet cannot end its element.
        custom_rules=Markup(charts.options.style_sheet.replace("</", "<\\/")),
    )


def render_notebook(heading: Heading, charts: Charts) -> str:
    """Render the heading and the first chart, with no script, which a notebook would strip."""
    template = _create_environment().get_template("notebook.html")
    return template.render(heading=heading, charts=charts, image=Markup(next(iter(charts.values())).svg()))


def _build_theme_rules(body: str) -> str:
    """Return CSS that gives each colour in the charts and swatches its counterpart in the dark theme."""
    rules = [
        f'svg [{name}="{color}"]:where(:not(.literal *,.shaded,.shaded '
        f"*)){{{name}:light-dark({color},{dark_color})}}"
        for name, color in sorted(set(_SVG_COLOR_PATTERN.findall(body)))
        if (dark_color := to_dark_theme(color)) != color
    ]
    rules += [
        f'.swatch[style$="{color}"]{{background:light-dark({color},{to_dark_theme(color)})!important}}'
        for color in sorted(set(_SWATCH_COLOR_PATTERN.findall(body)))
    ]
    return "\n".join(rules)


def _encode_script_data(value: object) -> Markup:
    """Encode JSON with no `<`, so that no name can end the script element that holds it."""
    return Markup(replace_control_characters(msgspec.json.encode(value).decode()).replace("<", "\\u003c"))


def _read_asset(name: str) -> Markup:
    return Markup((files("hustings.report") / "assets" / name).read_text(encoding="utf-8"))


@cache
def _create_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("hustings.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # each template is rendered once, so constant folding only slows its compilation
        finalize=lambda value: replace_control_characters(value) if type(value) is str else value,
    )
    environment.filters |= {
        "chance": formatting.format_probability,
        "day": format_date,
        "script_data": _encode_script_data,
    }
    environment.globals |= {"asset": _read_asset, "count": formatting.format_count, "style": style}
    return environment
