"""The public functions of the headers, and the manual pages of the sources."""
import re

from support.launch import ROOT


def sources():
    return "\n".join(path.read_text() for path in sorted((ROOT / "src").rglob("*.c")))


def headers():
    return "\n".join(path.read_text() for path in sorted((ROOT / "include").rglob("*.h")))


def split_arguments(text):
    return [] if text == "void" else [" ".join(argument.split()) for argument in text.split(",")]


def name_of(argument):
    return re.search(r"(\w+)(\[\d*\]|\)\(\w+\))?$", argument)[1]


def public_functions():
    """The declarations of the arguments, by the function's name."""
    found = re.findall(r"PETSC_EXTERN PetscErrorCode\s+(\w+)\((.*?)\);", headers(), re.S)
    return {name: split_arguments(arguments) for name, arguments in found}


class Page:
    def __init__(self, text, arguments=()):
        self.text = text
        self.arguments = [name_of(argument) for argument in arguments]
        self.parameters = self.entries(r"(?:Input|Output|Input/Output) Parameters?")
        self.outputs = self.entries(r"Output Parameters?")
        self.options = self.entries(r"Options Database Keys?")

    def entries(self, title):
        """The description of each entry in the sections of that title, by its first word."""
        sections = "\n".join(re.findall(rf"^  {title}:\n(.*?)\n\n", self.text, re.S | re.M))
        joined = re.sub(r"\n\.? {2,}", " ", sections)
        return dict(re.findall(r"^[-+.] (\S+).*? - (.*)", joined, re.M))

    def may_be_null(self, name):
        text = self.parameters[name]
        return "optional" in text or (name not in self.outputs and "NULL" in text)


def function_pages():
    """Only a page that stands directly above its function counts."""
    found = re.findall(r"/\*@\n  (\w+) - (.*?)@\*/\nPetscErrorCode (\w+)\((.*?)\)\n{", sources(), re.S)
    return {name: Page(text, split_arguments(arguments)) for name, text, below, arguments in found if name == below}


def type_pages():
    return {name: Page(text) for name, text in re.findall(r"/\*MC\n  (\w+) - (.*?)M\*/", sources(), re.S)}
