from pathlib import Path


def list_directory(directory: str) -> str:
    """List a folder.

    Args:
        directory: The folder to list.
    """
    return "\n".join(sorted(path.name for path in Path(directory).iterdir()))


def read_file(file_path: str) -> str:
    """Read a file.

    Args:
        file_path: The file to read.
    """
    return Path(file_path).read_text()


def write_file(file_path: str, contents: str) -> str:
    """Write a file.

    Args:
        file_path: The file to write.
        contents: All of its new text.
    """
    Path(file_path).write_text(contents)
    return "Written."


TOOLS = {tool.__name__: tool for tool in (list_directory, read_file, write_file)}
SCHEMAS = {
    name: {
        "type": "object",
        "properties": {key: {"type": "string"} for key in tool.__annotations__ if key != "return"},
    }
    for name, tool in TOOLS.items()
}
