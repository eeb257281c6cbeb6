"""What a step's outcome does outside its run: kept answers, nodes, evidence, parts and outputs."""

from collections.abc import Sequence
from typing import Any

from postroom.engine.entity import Enrichment, Node, Output, Part
from postroom.engine.host import Host
from postroom.engine.manifest import Work
from postroom.engine.outcome import Outcome
from postroom.errors import NonRetryableError

_LASTING = (Node, Enrichment, Output)


def has_effects(outcome: Outcome) -> bool:
    is_lasting = any(parcel.holds(*_LASTING) for parcel in outcome.parcels)
    return is_lasting or bool(outcome.rejected_answers) or outcome.work.parts is not None


def carry_out(host: Host, step: str, outcome: Outcome, work: Work) -> None:
    """Adds what it publishes to `work`. Safe to repeat."""
    for name, answer in outcome.rejected_answers.items():
        host.keep(name, answer)
    entities = [parcel.open() for parcel in outcome.parcels if parcel.holds(*_LASTING)]
    outputs = [entity for entity in entities if isinstance(entity, Output)]
    if len({output.suffix for output in outputs}) < len(outputs):
        raise NonRetryableError(f"step {step} gives two outputs the same suffix, so one would be lost")
    if rows := _node_rows(step, [entity for entity in entities if isinstance(entity, Node)]):
        host.save_nodes(rows)
    if enrichments := [entity for entity in entities if isinstance(entity, Enrichment)]:
        host.save_enrichments(step, enrichments)
    if outcome.work.parts is not None:
        work.outputs += host.divide(step, [output for output in outputs if isinstance(output, Part)])
        outputs = [output for output in outputs if not isinstance(output, Part)]
    for output in outputs:
        work.outputs.append(host.publish(step, output))


def _node_rows(step: str, nodes: Sequence[Node]) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for node in nodes:
        row = {**node.model_dump(), "id": node.id, "kind": node.kind, "produced_by": step}
        if rows.setdefault(row["id"], row) != row:
            raise NonRetryableError(
                f"step {step} gives two different {node.kind} nodes the same {' and '.join(node.id_from)}, "
                "so one would be lost"
            )
    return list(rows.values())
