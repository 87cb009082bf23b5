"""The tables of a saved web page, parsed as a browser does (HTML5)."""

import re
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hustings.polls import limits
from hustings.polls.cells.headings import SUBGROUP_HEADING
from hustings.polls.formats.grid import Table
from hustings.polls.formats.merged_ranges import MergedRange, build_merged_table
from hustings.polls.text import compile_lazily

_HEADING_SELECTOR = "h1, h2, h3, h4, h5, h6"
_CAPTION_SELECTOR = "p:has(> b), dt, div[class*=hidden-title]"
_CAPTION_LEVEL = "h7"
_HIDEABLE_SELECTOR = ":is(span, sup, div, a, small):is([style], [class], [hidden])"
_HIDDEN_CLASS = compile_lazily(
    r"\b(reference|mw-editsection|sortkey|sr-only|mw-collapsible-content|mobile_pollster_name)\b"
)
_BLOCK_TAG = compile_lazily(r"(?i)<(/?)(?:div|section|article|aside|main|nav|center|blockquote|[uod]l)\b")
_HEADING_AFTER_ROW = compile_lazily(r"(?i)</(?:tr|tbody)>\s*+(?=<h[1-6])")
_MAX_WRAPPED_TEXT_LENGTH = 40  # a nested table with more text is not just the layout of one value
_MAX_CAPTION_LENGTH = 60
_MAX_COLUMN_SPAN = 100


def read_page(text: str, label: str) -> Iterator[Table]:
    """Yield each `<table>`'s cells, with the headings that are in effect where it stands."""
    # The HTML5 algorithm searches all open elements at each block tag, so deep nesting costs quadratic time.
    depths = accumulate(-1 if slash else 1 for slash in _BLOCK_TAG.findall(text))
    limits.check_limit(max(depths, default=0), limits.MAX_HTML_DEPTH, "nested elements", label)
    # HTML5 moves a heading after an unclosed table to before it, where it would name the wrong polls.
    page = LexborHTMLParser(_HEADING_AFTER_ROW.sub("</table>", text))
    limits.check_limit(len(page.css("table")), 4 * limits.MAX_TABLES, "tables", label)
    table_ancestors = _get_ancestor_ids(page.css("table"))
    _remove_hidden_text(page, table_ancestors)
    title = page.css_first("title")
    headings = {"h1": _get_text(title) if title else ""}
    in_table_ids: set[int] = set()
    table_number = 0
    cell_count = 0
    for node in page.css(f":is(table, {_HEADING_SELECTOR}, {_CAPTION_SELECTOR})"):
        if node.tag == "table":
            table_number += 1
            if node.mem_id not in in_table_ids:
                in_table_ids.update(inner.mem_id for inner in node.css(f"table, {_CAPTION_SELECTOR}"))
            captions = _get_captions(node)
            rows, merged_ranges = _read_rows(node, table_ancestors, label)
            table_label = f"{label} (table {table_number})"
            table = build_merged_table(table_label, rows, merged_ranges, (*headings.values(), *captions))
            cell_count += table.cells.height * table.cells.width
            limits.check_limit(cell_count, limits.MAX_CELLS, "cells", label)
            yield table
        elif node.mem_id not in in_table_ids:
            heading = "" if node.mem_id in table_ancestors else _get_text(node)[:200]
            level = _CAPTION_LEVEL if node.tag in ("p", "dt", "div") else str(node.tag)
            if level != _CAPTION_LEVEL or _is_section_caption(heading):
                headings = {outer: text for outer, text in headings.items() if outer < level}
                headings[level] = heading


def _get_ancestor_ids(nodes: list[LexborNode]) -> set[int]:
    ancestor_ids = set()
    for node in nodes:
        parent = node.parent
        while parent is not None and parent.mem_id not in ancestor_ids:
            ancestor_ids.add(parent.mem_id)
            parent = parent.parent
    return ancestor_ids


def _remove_hidden_text(page: LexborHTMLParser, table_ancestors: set[int]) -> None:
    """Remove scripts, footnote marks and sort keys, and put spaces at line breaks.

    A collapsed section that holds a table is kept, unless it is inside a cell.
    """
    page.strip_tags(["style", "script"])
    for node in reversed(page.css(_HIDEABLE_SELECTOR)):  # descendants before their ancestors
        attributes = node.attributes
        is_hidden = "display:none" in (attributes.get("style") or "").replace(" ", "")
        is_hidden = (
            is_hidden or "hidden" in attributes or bool(_HIDDEN_CLASS.search(attributes.get("class") or ""))
        )
        if is_hidden and (node.mem_id not in table_ancestors or _is_in_cell(node)):
            node.decompose(recursive=False)
    table_ancestors.intersection_update(_get_ancestor_ids(page.css("table")))
    for node in page.css("br, p, div, li, hr"):
        node.insert_before(" ")
        node.insert_after(" ")


def _is_in_cell(node: LexborNode) -> bool:
    parent = node.parent
    while parent is not None and parent.tag != "td":
        parent = parent.parent
    return parent is not None


def _is_section_caption(text: str) -> bool:
    """Return whether a bold line acts as a heading: it introduces a district's or a subgroup's polls."""
    return len(text) < _MAX_CAPTION_LENGTH and bool(
        re.search(r"(?i)\b(district|statewide|cd)\b", text) or SUBGROUP_HEADING.search(text)
    )


def _get_captions(table: LexborNode) -> list[str]:
    """Return a short bold line directly above `table`, unless it names a line-up, and its `<caption>`."""
    captions = [_get_text(child) for child in table.iter() if child.tag == "caption"]
    previous = table.prev
    while previous is not None and previous.tag in ("-text", "-comment", "link"):
        previous = previous.prev
    if previous is None or previous.tag not in ("p", "dl", "b", "strong"):
        return captions
    text = _get_text(previous)
    is_bold = text in map(_get_text, previous.css("b, strong, dt"))
    is_caption = is_bold and 0 < len(text) < _MAX_CAPTION_LENGTH and not text.lower().startswith("with ")
    return [text, *captions] if is_caption else captions


def _get_text(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _get_logo_name(cell: LexborNode) -> str:
    """Return the name of a header cell that holds only a logo, from its link's title or image's alt text."""
    names = (node.attributes.get("title" if node.tag == "a" else "alt") for node in cell.css("a, img"))
    return next((re.sub(r" \([^()]{4,}\)$", "", name) for name in names if name and name.strip()), "")


def _parse_span_attribute(value: str | None) -> int:
    digits = value and re.match(r"\s*(\d{1,6})", value, re.ASCII)
    return int(digits[1]) if digits else 1


def _read_rows(
    table: LexborNode, table_ancestors: set[int], label: str
) -> tuple[list[list[str]], list[MergedRange]]:
    """Return the rows, with each cell's text at its top left position, and the cells that span several."""
    rows: list[list[str]] = []
    merged_ranges = []
    for row_group in (child for child in table.iter() if child.tag in ("thead", "tbody", "tfoot")):
        row_nodes = [child for child in row_group.iter() if child.tag == "tr"]
        group_stop = len(rows) + len(row_nodes)
        span_stops: dict[int, int] = {}  # column index -> first row index that no earlier cell covers
        for row_index, row_node in enumerate(row_nodes, start=len(rows)):
            row: list[str] = []
            column_index = 0
            for cell in row_node.iter():
                if (tag := cell.tag) not in ("td", "th"):
                    continue
                while span_stops.get(column_index, 0) > row_index:
                    column_index += 1
                if column_index > len(row):
                    limits.check_shape(group_stop, column_index, label)
                    row += [""] * (column_index - len(row))
                text = _get_text(cell)
                if len(text) > _MAX_WRAPPED_TEXT_LENGTH and cell.mem_id in table_ancestors:
                    text = ""
                row.append(text or (_get_logo_name(cell) if tag == "th" else ""))
                width = 1
                if (attributes := cell.attributes) and ("rowspan" in attributes or "colspan" in attributes):
                    width = min(_parse_span_attribute(attributes.get("colspan")) or 1, _MAX_COLUMN_SPAN)
                    height = _parse_span_attribute(attributes.get("rowspan")) or group_stop  # 0: to the end
                    merged = MergedRange(
                        range(row_index, min(row_index + height, group_stop)),
                        range(column_index, column_index + width),
                    )
                    merged_ranges.append(merged)
                    span_stops.update(dict.fromkeys(merged.columns, merged.rows.stop))
                column_index += width
            rows.append(row)
    return rows, merged_ranges
