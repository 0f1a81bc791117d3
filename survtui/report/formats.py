"""Render a report's parts. `place` saves or embeds a figure, and returns how to refer to it."""

import html
import re
import textwrap
import unicodedata
from collections.abc import Callable

from survtui.report.document import Bullets, Code, Figure, Heading, Paragraph, Part, Table
from survtui.text import printable

Place = Callable[[Figure], str]

_CSS = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1c2430; background: #fff; }
body { max-width: 62rem; margin: 2.5rem auto; padding: 0 1.2rem; counter-reset: table figure; }
h1 { line-height: 1.2; } h2 { margin-top: 2.4rem; border-bottom: 1px solid #d5dae1; } h3 { margin: 1.8rem 0 .4rem; }
figure { margin: 1.4rem 0; overflow-x: auto; } figcaption { color: #566070; font-size: .88rem; margin: .4rem 0; }
figcaption::before { font-weight: 600; color: #1c2430; }
figcaption:first-child { counter-increment: table; }
figcaption:first-child::before { content: "Table " counter(table) ". "; }
img + figcaption { counter-increment: figure; } img + figcaption::before { content: "Figure " counter(figure) ". "; }
img { width: 100%; max-width: 54rem; height: auto; } li, p { overflow-wrap: anywhere; }
table { border-collapse: collapse; font-size: .86rem; font-variant-numeric: tabular-nums; }
table { border-block: 2px solid #1c2430; }
th, td { padding: .15rem .6rem; text-align: left; } th { border-bottom: 1px solid #1c2430; vertical-align: bottom; }
td { white-space: nowrap; } .wide small { display: block; line-height: 1; } .wide td { vertical-align: top; }
.wide table { font-size: .8rem; } .wide :is(th, td) { padding-inline: .4rem; }
td small { color: #566070; } small span { display: inline-block; min-width: .9em; margin-right: -.9em; }
small span { text-align: left; }
tbody tr:nth-child(even) { background: #f3f5f8; } pre { background: #f3f5f8; padding: .7rem 1rem; overflow-x: auto; }
"""
_WIDEST_IN_HTML = 125  # characters, beyond which errors go below their figures
_NUMBER = re.compile(r"[-−<±]?\d[\d,]*(\.\d+)?(e[-+]\d+)?%?( ±.*)?|–|")
_WITH_ERROR = re.compile(r"(\S+) (±[\d.e+-]+)(\S*)(.*)")


def _number_columns(rows: list[list[str]]) -> list[bool]:
    """Those that are set flush right, which lines up their decimal points."""
    return [all(map(_NUMBER.fullmatch, cells)) and any(cells) for _, *cells in zip(*rows)]


def _html_cell(cell: str) -> str:
    """An error is set smaller than its figure, and marks hang beyond it."""
    escaped = html.escape(printable(cell))
    if found := _WITH_ERROR.fullmatch(escaped):
        value, error, marks, remark = found.groups()
        return f"<td>{value} <small>{error}<span>{marks}</span></small>{remark}</td>"
    return f"<td>{escaped}</td>"


def _html_table(rows: list[list[str]]) -> str:
    headings = "".join(f"<th>{html.escape(printable(heading))}</th>" for heading in rows[0])
    body = "".join(f"<tr>{''.join(map(_html_cell, cells))}</tr>\n" for cells in rows[1:])
    return f"<table><thead><tr>{headings}</tr>\n</thead><tbody>{body}</tbody></table>"


def _flush_right_css(parts: list[Part]) -> str:
    widest = max((len(part.rows[0]) for part in parts if isinstance(part, Table)), default=1)
    return (
        ", ".join(f".r{place} tr > :nth-child({place})" for place in range(1, widest + 1)) + " { text-align: right; }"
    )


def as_html(parts: list[Part], place: Place) -> str:
    def tag(name: str, content: str) -> str:
        return f"<{name}>{html.escape(printable(content))}</{name}>"

    def render(part: Part) -> str:
        match part:
            case Heading(level, text):
                return tag(f"h{level}", text)
            case Paragraph(text):
                return tag("p", text)
            case Bullets(items):
                return f"<ul>{''.join(tag('li', item) for item in items)}</ul>"
            case Code(text):
                return tag("pre", text)
            case Table(caption, rows):
                flush = " ".join(f"r{place}" for place, is_number in enumerate(_number_columns(rows), 1) if is_number)
                if sum(max(map(len, cells), default=0) + 2 for _, *cells in zip(*rows)) > _WIDEST_IN_HTML:
                    flush += " wide"
                return f'<figure class="{flush}">{tag("figcaption", caption)}{_html_table(rows)}</figure>'
            case Figure(caption, _):
                picture = f'<img alt="{html.escape(caption)}" src="{place(part)}">'
                return f"<figure>{picture}{tag('figcaption', caption)}</figure>"

    title = tag("title", next(part.text for part in parts if isinstance(part, Heading)))
    style = f"<style>{_CSS}{_flush_right_css(parts)}</style>"
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width">{title}{style}'
    body = "\n".join(map(render, parts))
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def _markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|#$~^@!]|(?<!\w)_|_(?![^\W_])", r"\\\g<0>", " ".join(printable(text).split()))
    return html.escape(text, quote=False)


def as_markdown(parts: list[Part], place: Place) -> str:
    def block(text: str) -> str:
        """Text at the start of a line must not open a list or a rule."""
        return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= ))", r"\1\\\2", _markdown_text(text))

    def render(part: Part) -> str:
        match part:
            case Heading(level, text):
                return f"{'#' * level} {_markdown_text(text)}"
            case Paragraph(text):
                return block(text)
            case Bullets(items):
                return "\n".join(f"- {block(item)}" for item in items)
            case Code(text):
                return "    " + printable(text).replace("\n", "\n    ")
            case Table(caption, rows):
                lines = [f"| {' | '.join(map(_markdown_text, cells))} |" for cells in rows]
                rule = "".join("---:|" if is_number else "---|" for is_number in _number_columns(rows))
                return "\n".join([block(caption), "", lines[0], f"|{rule}", *lines[1:]])
            case Figure(caption, _):
                return f"![{_markdown_text(caption)}]({place(part)})\n\n{block(caption)}"

    return "\n\n".join(map(render, parts)) + "\n"


_LATEX_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after \\ or \item these would be read as options
    **{sign: f"{sign}{{}}" for sign in "-,"},  # no ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "…": r"\ldots{}",
    "×": r"$\times$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "’": "'",
    "“": "``",
    "”": "''",
}
_WIDEST_IN_SCRIPT = 135  # characters
_LATEX_START = r"""\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,booktabs,longtable,graphicx,float}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}\setlength{\parskip}{6pt}\setlength{\tabcolsep}{4pt}\setlength{\LTcapwidth}{\textwidth}
\sloppy\raggedbottom
% Starts a new page rather than leave a heading at the foot of this one.
\newcommand{\keep}{\par\ifdim\dimexpr\pagegoal-\pagetotal\relax<11\baselineskip\newpage\fi}
\begin{document}
"""


def _latex_character(character: str) -> str:
    if character in _LATEX_SIGNS:
        return _LATEX_SIGNS[character]
    if character < "\u0100" or character in "ĀāĂăĄąĆćČčĎďĐđĘęĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž€":
        return character
    name = unicodedata.name(character, "")
    if name.startswith("GREEK SMALL LETTER ") and "α" <= character <= "ω" and character not in "ος":
        return f"$\\{name.split()[-1].lower().replace('lamda', 'lambda')}$"
    if character in "ΓΔΘΛΞΠΣΦΨΩ":
        return f"$\\{name.split()[-1].title().replace('Lamda', 'Lambda')}$"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdfLaTeX has no glyph for it, and would stop


def _latex_text(text: str) -> str:
    return "".join(map(_latex_character, " ".join(printable(text).split())))


def _latex_cell(lines: list[str]) -> str:
    stacked = r"\\".join(map(_latex_text, lines))
    return f"\\begin{{tabular}}[t]{{@{{}}r@{{}}}}{stacked}\\end{{tabular}}" if len(lines) > 1 else stacked


def _width(rows: list[list[list[str]]]) -> int:
    return sum(max(len(line) for cell in column for line in cell) + 2 for column in zip(*rows))


def _in_two_lines(rows: list[list[str]]) -> list[list[list[str]]]:
    """Each cell as its lines. In a table that is too wide for the page, headings wrap and errors go below."""
    whole = [[[cell] for cell in cells] for cells in rows]
    if _width(whole) < _WIDEST_IN_SCRIPT:
        return whole
    headings = [textwrap.wrap(heading, 11, break_long_words=False) or [""] for heading in rows[0]]
    return [headings, *([re.split(" (?=±)", cell) for cell in cells] for cells in rows[1:])]


def _latex_font_size(rows: list[list[list[str]]]) -> str:
    width = _width(rows)
    if width < 100:
        return "small"
    if width < _WIDEST_IN_SCRIPT:
        return "scriptsize"
    return "tiny"


def as_latex(parts: list[Part], place: Place) -> str:
    def render(part: Part) -> str:
        match part:
            case Heading(1, text):
                return f"\\begin{{center}}\\LARGE {_latex_text(text)}\\end{{center}}"
            case Heading(level, text):
                return f"\\keep\\{'sub' * (level - 2)}section*{{{_latex_text(text)}}}"
            case Paragraph(text):
                return _latex_text(text)
            case Bullets(items):
                return "\n".join(
                    ["\\begin{itemize}", *(f"\\item {_latex_text(item)}" for item in items), "\\end{itemize}"]
                )
            case Code(text):
                return f"\\texttt{{{_latex_text(text)}}}"
            case Table(caption, rows):
                stacks = _in_two_lines(rows)
                head, *body = (" & ".join(map(_latex_cell, cells)) + " \\\\" for cells in stacks)
                sides = "".join("r" if is_number else "l" for is_number in _number_columns(rows))
                start = f"{{\\{_latex_font_size(stacks)}\\begin{{longtable}}{{{sides}}}"
                rule = f"\\toprule {head} \\midrule"
                title = f"\\caption{{{_latex_text(caption)}}} \\\\ {rule} \\endfirsthead {rule} \\endhead"
                return "\n".join([start, title, *body, "\\bottomrule\\end{longtable}}"])
            case Figure(caption, _):
                picture = f"\\includegraphics[width=\\textwidth]{{{place(part)}}}"
                return f"\\begin{{figure}}[H]\\centering{picture}\n\\caption{{{_latex_text(caption)}}}\\end{{figure}}"

    return _LATEX_START + "\n\n".join(map(render, parts)) + "\n\\end{document}\n"
