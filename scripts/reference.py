"""Prints docs/reference.md: each public function and type, with the summary and the options of its manual page."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = r"/\*(?:@|MC)\s+(\w+) - (.*?)\n\n(.*?)[@M]\*/"
INTRODUCTION = """# Reference

Every public function, by header, and then the registered types. Each name links to the source file that has its manual
page. The headers describe the structs, and [options](options.md) has every option. `make reference` writes this
page."""


def manual_pages() -> dict[str, tuple[Path, str, str]]:
    """The file, the summary and the rest, by name."""
    pages = {}
    for path in sorted((ROOT / "src").rglob("*.c")):
        for name, summary, rest in re.findall(PAGE, path.read_text(), re.S):
            pages[name] = path.relative_to(ROOT), " ".join(summary.split()), rest
    return pages


def main() -> None:
    pages = manual_pages()
    print(INTRODUCTION)
    headers = sorted((ROOT / "include" / "relcp").glob("*.h"))
    for header in headers:
        functions = re.findall(r"PETSC_EXTERN PetscErrorCode (\w+)\((.*?)\);", header.read_text(), re.S)
        if functions:
            print(f"\n## [{header.name}](../include/relcp/{header.name})\n")
            print("| Function | Arguments | Collective | What it does |\n|---|---|---|---|")
        for name, arguments in functions:
            if name not in pages:
                raise SystemExit(f"{name} has no manual page")
            path, summary, rest = pages[name]
            collective = {"Collective": "yes", "Logically": "logically", "Not": "no"}[rest.split()[0]]
            options = "".join(f" `{option}`" for option in re.findall(r"^[-+.] (-\w+)", rest, re.M))
            print(f"| [`{name}`](../{path}) | `{' '.join(arguments.split())}` | {collective} | {summary}.{options} |")
    print("\n## Types\n\n| In options | Type | What it is |\n|---|---|---|")
    for header in headers:
        for name, word in re.findall(r'#define ([A-Z]+) +"(\w+)"', header.read_text()):
            if name not in pages:
                raise SystemExit(f"{name} has no manual page")
            print(f"| `{word}` | [`{name}`](../{pages[name][0]}) | {pages[name][1]}. |")


if __name__ == "__main__":
    main()
