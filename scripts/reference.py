"""Prints docs/reference.md: each public function, with the summary and the options of its manual page."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INTRODUCTION = """# Reference

Every public function, by header. Each name links to the source file in which its manual page stands above it. The
headers describe the types, and [options](options.md) has every option. `make reference` writes this page."""


def manual_pages() -> dict[str, tuple[Path, str, str]]:
    """The file, the summary and the rest, by name."""
    pages = {}
    for path in sorted((ROOT / "src").rglob("*.c")):
        for name, summary, rest in re.findall(r"/\*@\s+(\w+) - (.*?)\n\n(.*?)@\*/", path.read_text(), re.S):
            pages[name] = path.relative_to(ROOT), " ".join(summary.split()), rest
    return pages


def main() -> None:
    pages = manual_pages()
    print(INTRODUCTION)
    for header in sorted((ROOT / "include" / "relcp").glob("*.h")):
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


if __name__ == "__main__":
    main()
