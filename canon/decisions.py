"""The kinds of decision, with the fields that a person or a model writes."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter

from segmenters.globs import selected

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class BaseDecision(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True
    )

    kind: str
    why: str | None = None
    only: tuple[Words, ...] = ()
    skip: tuple[Words, ...] = ()

    def covers(self, path: str) -> bool:
        return selected(path, self.only, self.skip)

    def fields(self) -> dict[str, Any]:
        """The decision as a person would write it: its kind, then what differs from a default."""
        written = self.model_dump(mode="json", exclude_defaults=True, exclude={"kind"})
        for common in ("only", "skip", "why"):
            if common in written:
                written[common] = written.pop(common)
        return {"kind": self.kind, **written}


class Rename(BaseDecision):
    kind: Literal["rename"] = "rename"
    target: Words
    to: Words
    keep_export: bool = False


class Move(BaseDecision):
    kind: Literal["move"] = "move"
    target: Words
    to: Words
    keep_export: bool = False


class MoveModule(BaseDecision):
    kind: Literal["move_module"] = "move_module"
    target: Words
    to: Words


class AddParameter(BaseDecision):
    kind: Literal["add_parameter"] = "add_parameter"
    target: Words
    parameter: Words
    passed: Words | None = Field(default=None, validation_alias="pass", serialization_alias="pass")


class Remove(BaseDecision):
    kind: Literal["remove"] = "remove"
    target: Words


class Rewrite(BaseDecision):
    kind: Literal["rewrite"] = "rewrite"
    pattern: Words
    to: str
    language: Words = "python"
    where: Words | None = None


class Interface(BaseDecision):
    kind: Literal["interface"] = "interface"
    target: Words
    stub: Words


class Forbid(BaseDecision):
    kind: Literal["forbid"] = "forbid"
    pattern: Words
    language: Words = "python"
    where: Words | None = None


class Term(BaseDecision):
    kind: Literal["term"] = "term"
    target: Words
    to: Words
    aliases: dict[Words, Words | None] | tuple[Words, ...] = ()
    """Other spellings. One that has no rendering of its own is rendered as `to`."""
    forms: tuple[Words, ...] = ()
    sense: Words | None = None
    note: Words | None = None


class Rule(BaseDecision):
    kind: Literal["rule"] = "rule"
    text: Words
    language: Words | None = None


Decision = Annotated[
    Rename | Move | MoveModule | AddParameter | Remove | Rewrite | Interface | Forbid | Term | Rule,
    Field(discriminator="kind"),
]
DECISION: TypeAdapter[Decision] = TypeAdapter(Decision)
KINDS: dict[str, type[BaseDecision]] = {
    model.model_fields["kind"].default: model for model in get_args(get_args(Decision)[0])
}
