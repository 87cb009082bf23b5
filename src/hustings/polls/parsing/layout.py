"""The result of reading a table's header: which column holds which field."""

_REPEATABLE_ROLES = (
    "share",
    "subgroup",
    "contest",
    "area",
    "partisan",
    "question_id",
    "reallocated",
    "ignore",
)


class Layout:
    """The role of each column of a table.

    Attributes:
        headers: The header of each field that has one column.
        header_lists: The headers of each role that may have several.
        unknown_headers: The columns of text that have no known role.
        unread_headers: Those, and the columns of ids or codes. Any of them may separate contests.
        read_as: For each header, the receipt's account of it.
        notes: Warnings about the columns whose role is in doubt.
    """

    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        self.header_lists: dict[str, list[str]] = {role: [] for role in _REPEATABLE_ROLES}
        self.unknown_headers: list[str] = []
        self.unread_headers: list[str] = []
        self.read_as: dict[str, str] = {}
        self.notes: list[str] = []

    @property
    def is_long(self) -> bool:
        """Whether a row is one answer, not a whole question."""
        return "pct" in self.headers

    @property
    def share_headers(self) -> list[str]:
        return [self.headers["pct"]] if self.is_long else self.header_lists["share"]

    @property
    def subject_headers(self) -> list[str]:
        """The columns that say who was asked, or about what, in words that give no field."""
        politician = [self.headers["politician"]] if "politician" in self.headers else []
        return [
            *(header for role in ("subgroup", "contest", "area") for header in self.header_lists[role]),
            *politician,
        ]

    def assign(self, header: str, role: str, reason: str = "") -> None:
        """Give `header` this role, in place of any earlier one."""
        if header in self.read_as:
            for headers in (*self.header_lists.values(), self.unknown_headers):
                if header in headers:
                    headers.remove(header)
        if role in _REPEATABLE_ROLES:
            self.header_lists[role].append(header)
        else:
            self.headers[role] = header
        self.read_as[header] = ("ignored" if role == "ignore" else role) + (f": {reason}" if reason else "")
