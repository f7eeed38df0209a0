"""Numbers as the reasons word them."""


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def part_of(part: float, whole: int) -> str:
    return f"All {whole:,}" if part == whole else f"{part:,.0f} of the {whole:,}"
