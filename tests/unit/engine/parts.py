"""Small modules that the engine's tests build workflows from."""

from typing import Literal

from postroom.engine import Entity, File, Module, Output


class Line(Entity):
    number: int
    words: str


class Lines(Module):
    kind: Literal["test_lines"] = "test_lines"
    initial = True

    def run(self, ctx, file: File) -> list[Line]:
        lines = ctx.files.read(file).decode().splitlines()
        return [Line(number=number, words=words) for number, words in enumerate(lines)]


class Shout(Module):
    kind: Literal["test_shout"] = "test_shout"
    mark: str = "!"
    times: int = 1
    enabled: bool = True

    def run(self, ctx, line: Line) -> Line:
        return Line(number=line.number, words=line.words.upper() + self.mark * self.times)


class Whisper(Module):
    kind: Literal["test_whisper"] = "test_whisper"
    mark: str = "…"

    def run(self, ctx, line: Line) -> Line:
        return Line(number=line.number, words=line.words.lower() + self.mark)


class Join(Module):
    kind: Literal["test_join"] = "test_join"

    def run(self, ctx, lines: list[Line]) -> Output:
        content = "|".join(line.words for line in lines).encode()
        return Output(suffix=".joined.txt", content=content, media_type="text/plain")
